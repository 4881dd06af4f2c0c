import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { Dialog } from "./Dialog";

interface Question {
  title: string;
  /** What would be lost. */
  text: ComponentChildren;
  /** The label of the button that goes ahead. */
  confirm: string;
}

const asked = signal<Question & { agreed?: boolean; answer: (yes: boolean) => void }>();

/** Asks before a loss, and resolves to whether to go ahead. The focus starts on Cancel, so a stray Enter loses nothing. */
export function confirmed(question: Question): Promise<boolean> {
  if (asked.peek()) return Promise.resolve(false);
  return new Promise((resolve) => {
    const answer = (yes: boolean) => {
      asked.value = undefined;
      resolve(yes);
    };
    asked.value = { ...question, answer };
  });
}

/** Shows the question that `confirmed` is asking. The app has one of these. */
export function Confirmation() {
  const question = asked.value;
  useEffect(() => () => asked.peek()?.answer(false), []);
  if (!question) return null;
  const agree = () => {
    question.agreed = true;
  };
  return (
    <Dialog
      key={question}
      title={question.title}
      confirm={question.confirm}
      onConfirm={agree}
      onClose={() => question.answer(Boolean(question.agreed))}
    >
      <div class="prose">{question.text}</div>
    </Dialog>
  );
}
