// Keys that work all over the page, and runs of buttons that take one press of Tab.

/** Arrows move among the buttons of `container`, and Tab leaves them all behind. */
function makeOneStop(container) {
  container.addEventListener("keydown", (event) => {
    const buttons = [...container.querySelectorAll("button:enabled:not(.check)")].filter(
      (button) => button.offsetParent,
    );
    if (event.key === "Tab") {
      // Only while the browser picks the next stop, so that there is always a way back in.
      for (const button of buttons) button.tabIndex = button === event.target ? 0 : -1;
      const restore = () => buttons.forEach((button) => (button.tabIndex = 0));
      container.addEventListener("focusout", restore, { once: true });
    } else if (event.key in ARROWS && !event.altKey && !event.metaKey) {
      const [dx, dy] = ARROWS[event.key];
      buttons.at((buttons.indexOf(event.target) + dx + dy) % buttons.length).focus();
      event.preventDefault();
    }
  });
  // A browser leaves a focused button where it is if even a sliver of it can be seen.
  container.addEventListener("focusin", ({ target }) => {
    if (target.matches(":focus-visible"))
      target.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}

function handleShortcut(event) {
  if (event.target === byId("filter") || byId("help").open || event.ctrlKey || event.metaKey)
    return;
  if (event.key === "/") byId("filter").select();
  else if (event.key === "?") byId("help").showModal();
  else if (event.key === "Escape") closeOpen();
  else return;
  tooltip.hide();
  event.preventDefault();
}

document.onkeydown = handleShortcut;
document.querySelectorAll(".buttons, .tools, #legend, #neighbors").forEach(makeOneStop);
