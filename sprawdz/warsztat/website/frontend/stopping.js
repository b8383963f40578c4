// JupyterLite's "interrupt" only drops the cells that wait. The one that runs can be ended by nothing but a restart.

const INTERRUPTS = ["notebook:interrupt-kernel", "kernelmenu:interrupt"];
const ADVICE = "W przeglądarce pracującą komórkę zatrzyma tylko restart jądra. Pliki i ukończone przypadki zostaną.";

export function offerRestartOnInterrupt(app, { Notification }) {
  let shown;
  app.commands.commandExecuted.connect((_, { id }) => {
    const session = app.shell.currentWidget?.sessionContext;
    if (!INTERRUPTS.includes(id) || session?.session?.kernel?.status !== "busy") return;
    if (shown) Notification.dismiss(shown);
    const restart = { label: "Zrestartuj jądro", displayType: "accent", callback: () => session.restartKernel() };
    shown = Notification.warning(ADVICE, { autoClose: 20_000, actions: [restart] });
  });
}
