/**
 * A browser allows six connections to an HTTP/1.1 origin, for all of its tabs. So three tabs get a
 * seat for a lasting stream, the others take turns on a fourth, and two stay free for commands.
 */
const seats = ["farhand-stream-1", "farhand-stream-2", "farhand-stream-3"];
const sharedSeat = "farhand-stream-shared";

type Work = (isLasting: boolean, until: AbortSignal) => Promise<void>;

interface Page {
  document?: { hasFocus(): boolean };
  navigator?: { locks?: typeof navigator.locks };
}

let hadFocus = false;

/** Runs `work` in a seat. The tab that the user is in takes the seat of another, whose `until` then aborts. */
export async function takeSeat(
  { maySteal, signal }: { maySteal: boolean; signal: AbortSignal },
  work: Work,
): Promise<void> {
  const { document, navigator: { locks } = {} } = globalThis as Page;
  if (!document || !locks) return work(true, signal);

  const sit = async (seat: string, options: { ifAvailable?: boolean; steal?: boolean }) => {
    const stolen = new AbortController();
    let working: Promise<void> | undefined;
    await locks
      .request(seat, options, (lock) => {
        if (lock) working = work(true, AbortSignal.any([signal, stolen.signal]));
        return working;
      })
      .catch(() => stolen.abort());
    await working;
    return working !== undefined;
  };
  for (const seat of seats) if (await sit(seat, { ifAvailable: true })) return;

  // Only on gaining the focus, so that tabs which all claim to have it do not take each other's seats for ever.
  const gainedFocus = document.hasFocus() && (maySteal || !hadFocus);
  hadFocus = document.hasFocus();
  const seatToSteal = seats[Math.floor(Math.random() * seats.length)];
  if (gainedFocus && seatToSteal) await sit(seatToSteal, { steal: true });
  else await locks.request(sharedSeat, { signal }, () => work(false, signal));
}
