// The address and the key of an OpenAI-compatible service. They go to the kernel in a message, and are kept nowhere else.

function serviceFields() {
  const address = h("input", { placeholder: "https://api.openai.com/v1", size: 30, autocomplete: "off" });
  const key = h("input", { type: "password", autocomplete: "off" });
  let sentAddress = "";
  return {
    labels: [h("label", {}, "Adres usługi ", address), h("label", {}, "Klucz API ", key)],
    /** What was typed, or null if it has not changed. The key leaves its field. */
    take() {
      if (!key.value && address.value === sentAddress) return null;
      const typed = { address: address.value.trim() || (sentAddress && address.placeholder), key: key.value };
      sentAddress = address.value;
      key.placeholder = key.value ? "podany" : "";
      key.value = "";
      return typed;
    },
  };
}
