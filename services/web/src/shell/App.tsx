import { AuditPage } from "../admin/AuditPage";
import { TokensPage } from "../admin/TokensPage";
import { TrashPage } from "../admin/TrashPage";
import { checkSession, resumeSession, session } from "../api/session";
import { useLive } from "../api/useLoad";
import { BinPage } from "../bin/BinPage";
import { BinsPage } from "../bin/BinsPage";
import { useCurrentBin } from "../bin/takeover";
import { DetectorsPage } from "../detectors/DetectorsPage";
import { TrainingNotices } from "../detectors/trainings";
import { LibraryPage } from "../library/LibraryPage";
import { LivePage } from "../library/LivePage";
import { ReportPage } from "../library/ReportPage";
import { WebhooksPage } from "../library/WebhooksPage";
import { PeoplePage } from "../people/PeoplePage";
import { PersonPage } from "../people/PersonPage";
import { SavedSearchesPage } from "../saved/SavedSearchesPage";
import { SavedSearchPage } from "../saved/SavedSearchPage";
import { useNewMatches } from "../saved/searches";
import { SearchPage } from "../search/SearchPage";
import { Confirmation } from "../ui/confirm";
import { Empty, Problem } from "../ui/Empty";
import { VideoPage } from "../video/VideoPage";
import { Header } from "./Header";
import { NoticeList } from "./NoticeList";
import { route, useTitle } from "./route";
import { SignIn } from "./SignIn";

function NoSuchPage() {
  useTitle("No such page");
  return (
    <div class="page narrow">
      <h1 class="unseen">No such page</h1>
      <Empty icon="search" title="There is no page at this address">
        <p>It may have been mistyped, or cut short when it was sent.</p>
        <a class="button primary" href="/">
          Search the archive
        </a>
      </Empty>
    </div>
  );
}

function Page() {
  const [, page, id] = route.value.pathname.split("/");
  if (!page) return <SearchPage />;
  if (page === "videos" && id) return <VideoPage key={id} id={id} />;
  if (page === "library" && !id) return <LibraryPage />;
  if (page === "live" && !id) return <LivePage />;
  if (page === "report" && !id) return <ReportPage />;
  if (page === "webhooks" && !id) return <WebhooksPage />;
  if (page === "trash" && !id) return <TrashPage />;
  if (page === "audit" && !id) return <AuditPage />;
  if (page === "tokens" && !id) return <TokensPage />;
  if (page === "detectors" && !id) return <DetectorsPage />;
  if (page === "people" && !id) {
    const name = route.value.searchParams.get("name");
    return name ? <PersonPage key={name} name={name} /> : <PeoplePage />;
  }
  if (page === "saved") return id ? <SavedSearchPage key={id} id={id} /> : <SavedSearchesPage />;
  if (page === "bins" && id) return <BinPage key={id} id={id} />;
  if (page === "bins" || page === "bin") return <BinsPage toCurrent={page === "bin"} />;
  return <NoSuchPage />;
}

/** Stands in for the app until the server has said who the user is. */
function Connecting() {
  return (
    <main>
      <Problem of={useLive("session", resumeSession)} />
    </main>
  );
}

function SignedIn() {
  useLive("session", checkSession);
  useCurrentBin();
  useNewMatches();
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
      <TrainingNotices />
      <Confirmation />
    </>
  );
}

export function App() {
  if (session.value === undefined) return <Connecting />;
  return session.value ? <SignedIn /> : <SignIn />;
}
