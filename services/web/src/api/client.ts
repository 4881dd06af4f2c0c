import {
  create,
  type DescMessage,
  type DescMethod,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { stored } from "./stored";

export const credentials = stored("credentials", { token: "", name: "" });

export class ApiError extends Error {
  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

type Method<I extends DescMessage, O extends DescMessage> = DescMethod & { input: I; output: O };

const UNREACHABLE = new ApiError("UNAVAILABLE", "The server does not answer. Check that it is running.");

function headers(): Record<string, string> {
  const { token, name } = credentials.peek();
  return {
    "content-type": "application/x-protobuf",
    "rushes-author": encodeURIComponent(name),
    ...(token && { authorization: `Bearer ${token}` }),
  };
}

function refusal(status: number, text: string): ApiError {
  if (!text.startsWith("{")) return new ApiError("UNAVAILABLE", `The server answered ${status}. ${text.slice(0, 200)}`);
  const { reason, message } = JSON.parse(text);
  return new ApiError(reason, message);
}

export async function post(path: string, body?: BodyInit, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(path, { method: "POST", headers: headers(), body, signal }).catch(() => {
    throw UNREACHABLE;
  });
  if (!response.ok) throw refusal(response.status, await response.text());
  return response;
}

export function send<I extends DescMessage>(
  method: Method<I, DescMessage>,
  request: MessageInitShape<I>,
  signal?: AbortSignal,
): Promise<Response> {
  const body = toBinary<I>(method.input, create<I>(method.input, request));
  return post(`/api/${method.parent.name}/${method.name}`, body, signal);
}

export async function call<I extends DescMessage, O extends DescMessage>(
  method: Method<I, O>,
  request: MessageInitShape<I>,
  signal?: AbortSignal,
): Promise<MessageShape<O>> {
  const response = await send<I>(method, request, signal);
  return fromBinary<O>(method.output, new Uint8Array(await response.arrayBuffer()));
}

/** Follows a list through all of its pages. */
export async function all<Page extends { nextPageToken: string }, T>(
  page: (paging: { pageSize: number; pageToken: string }) => Promise<Page>,
  items: (page: Page) => T[],
): Promise<T[]> {
  const found: T[] = [];
  let pageToken = "";
  do {
    const answer = await page({ pageSize: 1000, pageToken });
    found.push(...items(answer));
    pageToken = answer.nextPageToken;
  } while (pageToken);
  return found;
}

/** Sends a file. Unlike fetch, XMLHttpRequest tells how far it has got. */
export function upload<O extends DescMessage>(
  path: string,
  file: File,
  answer: O,
  onProgress?: (share: number) => void,
  signal?: AbortSignal,
): Promise<MessageShape<O>> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", path);
    request.responseType = "arraybuffer";
    for (const [name, value] of Object.entries(headers())) request.setRequestHeader(name, value);
    request.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    request.onerror = request.onabort = () => reject(UNREACHABLE);
    request.onload = () => {
      const data = new Uint8Array(request.response);
      if (request.status === 200) resolve(fromBinary(answer, data));
      else reject(refusal(request.status, new TextDecoder().decode(data)));
    };
    signal?.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

export const keyframeUrl = (name: string) => `/media/keyframes/${name}`;
/** For what is kept, since a keyframe's name does not outlast a new decoding. */
export const stillUrl = (id: string, time: number) => `/media/videos/${id}/${time.toFixed(3)}`;
export const videoUrl = (id: string) => `/media/videos/${id}`;
