import { session, signIn } from "../api/session";
import { useLoad } from "../api/useLoad";
import { BinPage } from "../bin/BinPage";
import { DetectorsPage } from "../detectors/DetectorsPage";
import { LibraryPage } from "../library/LibraryPage";
import { SearchPage } from "../search/SearchPage";
import { Problem } from "../ui/Empty";
import { VideoPage } from "../video/VideoPage";
import { Header } from "./Header";
import { NoticeList } from "./NoticeList";
import { route } from "./route";
import { SignIn } from "./SignIn";

function Page() {
  const [, page, id = ""] = route.value.pathname.split("/");
  if (page === "videos") return <VideoPage key={id} id={id} />;
  if (page === "library") return <LibraryPage />;
  if (page === "detectors") return <DetectorsPage />;
  return page === "bin" ? <BinPage /> : <SearchPage />;
}

export function App() {
  const greeting = useLoad("session", () => signIn());
  if (!session.value)
    return greeting.error ? (
      <main>
        <Problem of={greeting} />
      </main>
    ) : null;
  if (!session.value.role) return <SignIn />;
  return (
    <>
      <button type="button" class="skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip to the page
      </button>
      <Header />
      <main tabIndex={-1}>
        <Page />
      </main>
      <NoticeList />
    </>
  );
}
