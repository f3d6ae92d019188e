import { BookOpen } from "lucide-react";
import { Link } from "wouter";
import { url } from "@/api/client";
import { ChosenAccount } from "@/portfolio/ChosenAccount";
import { Button } from "@/ui/Button";
import { DownloadLink } from "@/ui/DownloadLink";
import { Empty } from "@/ui/Empty";
import { Failure, Notice } from "@/ui/Notice";
import { Loading } from "@/ui/Spinner";
import { useJournal } from "./api";
import { Results } from "./Results";
import { Trades } from "./Trades";

export default function JournalPage() {
  return (
    <ChosenAccount aside={({ id }) => <Exports accountId={id} />}>
      {({ id }) => <Journal accountId={id} />}
    </ChosenAccount>
  );
}

function Exports({ accountId }: { accountId: string }) {
  if (!useJournal(accountId).data?.pages[0]?.trades.length) return null;
  return (
    <>
      <DownloadLink href={url`/api/accounts/${accountId}/journal.csv`}>Trades CSV</DownloadLink>
      <DownloadLink href={url`/api/accounts/${accountId}/fills.csv`}>Fills CSV</DownloadLink>
    </>
  );
}

function Journal({ accountId }: { accountId: string }) {
  const journal = useJournal(accountId);
  const failure = <Failure title="Could not read the journal" error={journal.error} onRetry={journal.refetch} />;
  if (!journal.data) return journal.error ? failure : <Loading what="the journal" />;

  const trades = journal.data.pages.flatMap((page) => page.trades);
  const stats =
    journal.data.pages[0]?.stats.filter((each) => each.trades > 0).toSorted((a, b) => b.trades - a.trades) ?? [];
  if (trades.length === 0 && !journal.error) {
    return (
      <Empty icon={BookOpen} title="No trades yet">
        Every fill on this account is kept here, and paired into round trips. To make a first one, type{" "}
        <code className="whitespace-nowrap text-ink">/buy 5 AAPL</code> in a{" "}
        <Link href="/agent" className="link">
          new conversation
        </Link>
        .
      </Empty>
    );
  }
  return (
    <>
      {failure}
      {stats.length === 0 && <Notice>Results and the P&L curve appear once a trade has closed.</Notice>}
      {stats.map((each) => (
        <Results key={each.currency} stats={each} />
      ))}
      <Trades trades={trades} />
      {journal.hasNextPage && (
        <Button className="w-full" busy={journal.isFetchingNextPage} onClick={() => journal.fetchNextPage()}>
          Show older
        </Button>
      )}
    </>
  );
}
