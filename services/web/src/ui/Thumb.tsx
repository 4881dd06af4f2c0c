import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { keyframeUrl } from "../api/client";
import { isOffline } from "../api/session";
import { Icon, type IconName } from "./Icon";

interface Props {
  keyframe?: string;
  url?: string;
  icon?: IconName;
  children?: ComponentChildren;
}

/** A picture in a 16:9 frame, or an icon if there is none. Its children lie over it. */
export function Thumb({ keyframe, url = keyframe && keyframeUrl(keyframe), icon = "film", children }: Props) {
  const [broken, setBroken] = useState("");
  useEffect(() => {
    if (!isOffline.value) setBroken(""); // A picture that an outage cut off is asked for again.
  }, [isOffline.value]);
  return (
    <span class="thumb">
      {url && url !== broken ? (
        <img src={url} alt="" loading="lazy" decoding="async" draggable={false} onError={() => setBroken(url)} />
      ) : (
        <Icon name={icon} />
      )}
      {children}
    </span>
  );
}
