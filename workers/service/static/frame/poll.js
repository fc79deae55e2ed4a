// Asking the service again and again.

const LONGEST_PAUSE = 30_000;

/**
 * Call `load`, and give `take` its `{value}` or `{error}`, every `pause` milliseconds. A slow answer
 * is followed by `rest` times as long a pause, so that an open page leaves the keeper to its work.
 *
 * The function that is returned starts at once, and drops any answer that is still on its way.
 */
export function poller(load, take, { pause = 2000, rest = 4 } = {}) {
  let turn = 0;
  let timer;

  async function ask(asked) {
    const [mine, began] = [++turn, performance.now()];
    clearTimeout(timer);
    const answer = await load().then(
      (value) => ({ value }),
      (error) => ({ error }),
    );
    if (mine !== turn) return;
    const cost = answer.error ? 0 : performance.now() - began;
    timer = setTimeout(again, Math.min(Math.max(pause, rest * cost), LONGEST_PAUSE));
    take(answer, asked);
  }

  function again() {
    if (document.hidden) timer = setTimeout(again, 250);
    else ask(false);
  }

  return () => ask(true);
}
