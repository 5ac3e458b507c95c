// Every page works without this script, except that nothing refreshes by itself.
"use strict";

// <button data-confirm="Question?"> asks first. <button data-busy="Saving…"> says so, and sends only once.
document.addEventListener("submit", (event) => {
  const button = event.submitter;
  if (!button) return;
  const { confirm: question, busy } = button.dataset;
  if (button.ariaDisabled || (question && !confirm(question))) return event.preventDefault();
  if (busy) {
    const label = button.textContent;
    Object.assign(button, { textContent: busy, ariaDisabled: "true" });
    addEventListener("pagehide", () => Object.assign(button, { textContent: label, ariaDisabled: null }));
  }
});

document.addEventListener("change", ({ target }) => {
  if (!target.dataset.mostBytes) return;
  const tooLarge = target.files[0]?.size > Number(target.dataset.mostBytes);
  target.setCustomValidity(tooLarge ? target.dataset.tooLarge : "");
  if (tooLarge) target.reportValidity();
});

// One sound at a time. The event does not bubble, so it is caught on the way down.
document.addEventListener(
  "play",
  ({ target }) => document.querySelectorAll("audio").forEach((other) => other !== target && other.pause()),
  true,
);

// Fetches an address again and again. When the session has ended, the page leaves the screen.
function poll(address, seconds, show) {
  setTimeout(async () => {
    const options = { headers: { Accept: "application/json" }, signal: AbortSignal.timeout(10_000) };
    const response = await fetch(address, options).catch(() => null);
    if (response?.status === 401) return location.replace(`/login?next=${encodeURIComponent(location.pathname)}`);
    show?.(response?.ok ? await response.text().catch(() => null) : null);
    poll(address, seconds, show);
  }, seconds * 1000);
}

if (document.body.classList.contains("panel")) poll("/api/session", 20);

for (const region of document.querySelectorAll("[data-refresh]")) {
  let shown;
  poll(region.dataset.refresh, 2, (html) => {
    document.getElementById("unreachable").hidden = html !== null;
    if (html === null || html === shown) return;
    const focused = region.contains(document.activeElement) && document.activeElement.getAttribute("href");
    region.innerHTML = shown = html;
    if (focused) region.querySelector(`a[href="${focused}"]`)?.focus();
  });
}
