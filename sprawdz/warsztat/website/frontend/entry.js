// A JupyterLab extension with no build. A browser may keep this file for long, so it only finds the current ones.
{
  const folder = new URL("../../m5/", document.currentScript.src);
  let shared;

  async function load() {
    const answer = await fetch(new URL("kurs.json", folder), { cache: "no-cache" });
    const course = { ...(await answer.json()), folder };
    const { plugins } = await import(new URL(`${course.scripts}/extension.js`, folder));
    return plugins(course, async (name) => (await Object.values(shared[name])[0].get())());
  }

  function stop(error) {
    const advice = "Nie udało się otworzyć warsztatu. Sprawdź połączenie i odśwież stronę. Potrzebna jest aktualna przeglądarka.";
    document.body.innerHTML = '<p role="alert" style="font: 18px/1.5 sans-serif; margin: 20vh auto; max-width: 40em"></p>';
    document.body.firstChild.textContent = error.advice ?? `${advice} (${error.message})`;
    return new Promise(() => {}); // JupyterLab must not start without the student's files
  }

  (window._JUPYTERLAB ??= {}).m5 = {
    init: (scope) => void (shared = scope),
    get: () => load().then((plugins) => () => plugins, stop),
  };
}
