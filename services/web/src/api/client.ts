import {
  create,
  type DescMessage,
  type DescMethod,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { randomId } from "./ids";
import { storedForAll } from "./stored";

export const credentials = storedForAll("credentials", { token: "", name: "" });
/** Tells this browser's changes from those of others with the same name or token. Signing out forgets it. */
export const clientId = storedForAll("client", "");

/** A refusal or an outage. Its message is in the app's words. */
export class ApiError extends Error {
  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

export const hasReason = (error: unknown, ...reasons: string[]) =>
  error instanceof ApiError && reasons.includes(error.reason);

type Method<I extends DescMessage, O extends DescMessage> = DescMethod & { input: I; output: O };

/** The first search after a restart waits for the model. A call that takes longer than this has lost its connection. */
const CALL_TIMEOUT_MS = 120_000;
const UNREACHABLE = new ApiError("UNAVAILABLE", "The server does not answer. Check your connection, and try again.");

function unreachable(): never {
  throw UNREACHABLE;
}

function headers(): Record<string, string> {
  const { token, name } = credentials.peek();
  if (!clientId.peek()) clientId.value = randomId();
  return {
    "rushes-client": clientId.peek(),
    "content-type": "application/x-protobuf",
    "rushes-author": encodeURIComponent(name),
    ...(token && { authorization: `Bearer ${token}` }),
  };
}

/** Rushes refuses in JSON. Any other answer is from a proxy in front of it. */
function refusal(status: number, mediaType: string | null, text: string): ApiError {
  if (mediaType === "application/json") {
    const { reason, message, appMessage } = JSON.parse(text);
    return new ApiError(reason, appMessage ?? message);
  }
  if (status >= 500) return UNREACHABLE;
  const cause = status === 413 ? "takes nothing as large as this" : `refused this with the status ${status}`;
  return new ApiError("PERMISSION_DENIED", `The web server ${cause}. Tell whoever runs Rushes.`);
}

export async function post(path: string, body?: BodyInit, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(path, { method: "POST", headers: headers(), body, signal }).catch(unreachable);
  if (response.ok) return response;
  throw refusal(response.status, response.headers.get("content-type"), await response.text().catch(unreachable));
}

export async function read<O extends DescMessage>(response: Response, schema: O): Promise<MessageShape<O>> {
  return fromBinary(schema, new Uint8Array(await response.arrayBuffer().catch(unreachable)));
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
  const timeout = AbortSignal.timeout(CALL_TIMEOUT_MS);
  const response = await send<I>(method, request, signal ? AbortSignal.any([signal, timeout]) : timeout);
  return read<O>(response, method.output);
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
      else reject(refusal(request.status, request.getResponseHeader("content-type"), new TextDecoder().decode(data)));
    };
    signal?.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

export const keyframeUrl = (name: string) => `/media/keyframes/${name}`;
/** For what is kept, since a keyframe's name does not outlast a new decoding. */
export const stillUrl = (id: string, time: number) => `/media/videos/${id}/${time.toFixed(3)}`;
export const soundUrl = (id: string, track: number) => `/media/videos/${id}/sound/${track}`;
export const videoUrl = (id: string) => `/media/videos/${id}`;
export const pieceUrl = (id: string, piece: number) => `/media/videos/${id}/pieces/${piece}`;
