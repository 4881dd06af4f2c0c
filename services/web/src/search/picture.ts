/** The picture of a search. It is a keyframe of the library, or the user's own, which the server keeps under an id. */
import { Search } from "v1/search";
import { ApiError, call, hasReason, keyframeUrl } from "../api/client";

const PICTURE_SIDE = 288; // pixels; the model sees 224

/** Says that the picture which an address names is no longer on the server. */
export class PictureGone extends Error {}

export async function pictureOf({ like, picture }: { like: string; picture: string }): Promise<Uint8Array | undefined> {
  if (like) return keyframe(like);
  if (!picture) return undefined;
  try {
    return (await call(Search.method.getSearchInput, { id: picture })).image;
  } catch (error) {
    throw hasReason(error, "NOT_FOUND") ? new PictureGone((error as Error).message) : error;
  }
}

async function keyframe(name: string): Promise<Uint8Array> {
  const response = await fetch(keyframeUrl(name)).catch(() => undefined);
  if (response?.status === 404) throw new PictureGone("Its video has been deleted, or indexed again.");
  if (!response?.ok) throw new ApiError("UNAVAILABLE", "The picture could not be fetched. Check the connection.");
  return new Uint8Array(await response.arrayBuffer());
}

/** Sends a small picture to the server, and returns its id. */
export async function savePicture(image: Uint8Array): Promise<string> {
  return (await call(Search.method.saveSearchInput, { input: { image } })).id;
}

/** Returns a picture as a JPEG that is little larger than what the model sees. */
export async function shrunk(file: File): Promise<Uint8Array> {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is not a picture that this browser can read. Try a JPEG or a PNG.`);
  });
  const scale = Math.min(
    PICTURE_SIDE / Math.min(bitmap.width, bitmap.height),
    640 / Math.max(bitmap.width, bitmap.height),
    1,
  );
  const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale));
  const context = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.fillStyle = "gray";
  context.imageSmoothingQuality = "high";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  const jpeg = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
  return new Uint8Array(await jpeg.arrayBuffer());
}
