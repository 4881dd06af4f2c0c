import type { MessageInitShape } from "@bufbuild/protobuf";
import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { type SearchRequestSchema, Unit } from "v1/search";
import { keyframeUrl } from "../api/client";
import { go, route } from "../shell/route";

/** All of a search is in its URL. A dropped picture is in the fragment, which is never sent as part of an address. */
export interface Question {
  q: string;
  like: string;
  picture: string;
  by: string;
  in: string;
  from: string;
  to: string;
  lasting: string;
  named: string;
  all: string;
  teach: string;
  kind: string;
  marks: Mark[];
}

export interface Mark {
  video: string;
  start: number;
  end: number;
  right: boolean;
}

const FIELDS = ["q", "like", "by", "in", "from", "to", "lasting", "named", "all", "teach", "kind"] as const;
const UNITS: Record<string, Unit> = { scene: Unit.SCENE, video: Unit.VIDEO };
const PICTURE_SIDE = 288; // pixels; the model sees 224

export function currentQuestion(): Question {
  const { searchParams, hash } = route.value;
  const marks = searchParams.getAll("mark").map((mark) => {
    const [verdict, video = "", start, end] = mark.split("_");
    return { video, start: Number(start), end: Number(end), right: verdict === "right" };
  });
  const fields = Object.fromEntries(FIELDS.map((name) => [name, searchParams.get(name) ?? ""]));
  return { ...fields, picture: /^#picture=([\w-]+)$/.exec(hash)?.[1] ?? "", marks } as Question;
}

export function searchUrl(question: Partial<Question>): string {
  const query = new URLSearchParams(FIELDS.flatMap((name) => (question[name] ? [[name, question[name]]] : [])));
  for (const { right, video, start, end } of question.marks ?? []) {
    query.append("mark", [right ? "right" : "wrong", video, start.toFixed(3), end.toFixed(3)].join("_"));
  }
  return `/${query.size ? `?${query}` : ""}${question.picture ? `#picture=${question.picture}` : ""}`;
}

/** Marks belong to what was asked, unless they are being gathered for a detector. */
export function ask(change: Partial<Question>): void {
  const old = currentQuestion();
  const fresh = (["q", "like", "picture"] as const).some((name) => name in change && change[name] !== old[name]);
  go(searchUrl({ ...old, ...(fresh && !old.teach && { marks: [], all: "" }), ...change }), { replace: !fresh });
}

export const isAsked = ({ q, like, picture }: Question) => Boolean(q.trim() || like || picture);

export function labelOf({ video, start, end, right }: Mark) {
  return { video, start: start.toFixed(3), end: end.toFixed(3), absent: !right };
}

export async function pictureOf({ like, picture }: Question): Promise<Uint8Array<ArrayBuffer> | undefined> {
  if (!like) return picture ? base64Decode(picture) : undefined;
  const response = await fetch(keyframeUrl(like));
  if (!response.ok) throw new Error("That picture is no longer in the library.");
  return new Uint8Array(await response.arrayBuffer());
}

export async function requestOf(question: Question): Promise<MessageInitShape<typeof SearchRequestSchema>> {
  const [minDuration, maxDuration] = question.lasting.split("-").map((edge) => (edge ? Number(edge) : undefined));
  return {
    query: question.q.trim() ? { case: "text", value: question.q } : undefined,
    image: await pictureOf(question),
    marks: question.marks.map(labelOf),
    sources: question.in ? question.in.split(",") : [],
    by: UNITS[question.by] ?? Unit.SHOT,
    filter: { fromDate: question.from, toDate: question.to, name: question.named, minDuration, maxDuration },
    rankAll: Boolean(question.all || question.teach),
  };
}

export async function shrunk(file: File): Promise<string> {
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
  return base64Encode(new Uint8Array(await jpeg.arrayBuffer()), "url");
}
