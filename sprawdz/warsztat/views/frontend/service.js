// The address and the key of an OpenAI-compatible service. They go to the kernel in a message, and are kept nowhere else.

/** A key always travels with the address that stands beside it, whatever another panel has set meanwhile. */
function serviceFields(sentAddress) {
  const address = h("input", { value: sentAddress, size: 30, autocomplete: "off", spellcheck: false });
  const key = h("input", { type: "password", autocomplete: "off" });
  return {
    labels: [h("label", {}, "Adres usługi ", address), h("label", {}, "Klucz API ", key)],
    /** What was typed, or null if it has not changed. The key leaves its field. */
    take(evenUnchanged = false) {
      const isSame = !key.value && address.value === sentAddress;
      if (isSame && !evenUnchanged) return null;
      const typed = { address: (sentAddress = address.value), key: key.value };
      if (!isSame) key.placeholder = key.value ? "podany" : "";
      key.value = "";
      return typed;
    },
  };
}
