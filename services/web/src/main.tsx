import "./styles/index.css";
import "./ui/presses";
import { render } from "preact";
import { finishSignOn } from "./api/signOn";
import { App } from "./shell/App";
import { go } from "./shell/route";
import { signInProblem } from "./shell/SignIn";

async function start(): Promise<void> {
  const address = await finishSignOn().catch((error: Error) => {
    signInProblem.value = error.message;
    return "/";
  });
  if (address) go(address, { replace: true });
  render(<App />, document.getElementById("app") as HTMLElement);
}

start();
