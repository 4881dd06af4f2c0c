/** The values of the filters on framing, each with the words that the sentence of filters has for it. */
export const SIZES = {
  "": "any way",
  "close-up": "in close-up",
  medium: "as a medium shot",
  wide: "as a wide shot",
  aerial: "from the air",
};

export const MOVEMENTS = {
  "": "any camera",
  static: "a static camera",
  handheld: "a handheld camera",
  pan: "a pan",
  "pan-left": "a pan left",
  "pan-right": "a pan right",
  tilt: "a tilt",
  "tilt-up": "a tilt up",
  "tilt-down": "a tilt down",
  zoom: "a zoom",
  "zoom-in": "a zoom in",
  "zoom-out": "a zoom out",
};
