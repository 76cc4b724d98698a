// Starts Dash, and joins the page's own controls to the panel's callback.

(() => {
  const root = document.querySelector(".panel");
  const failure = document.querySelector(".panel-failure");
  const controls = document.querySelector("form[data-panel]");
  let typing;
  let turned;

  // `extra` holds what has no control, such as the page number.
  function redraw(extra = {}) {
    const query = new URLSearchParams({ ...Object.fromEntries(new FormData(controls)), ...extra });
    const shared = [...query].filter(
      ([name, value]) => value && !controls.elements[name]?.matches?.("[data-private]"),
    );
    history.replaceState(null, "", shared.length ? `?${new URLSearchParams(shared)}` : location.pathname);
    root.setAttribute("aria-busy", "true");
    query.set("at", Date.now()); // so that asking again after a failure is a change too
    dash_clientside.set_props(`${controls.dataset.panel}-query`, { data: query.toString() });
  }

  // An address that is only a query changes this view. Any other opens a page.
  function follow(address) {
    if (!address.startsWith("?")) return location.assign(address);
    const extra = {};
    for (const [name, value] of new URLSearchParams(address)) {
      if (controls.elements[name]) controls.elements[name].value = value;
      else extra[name] = value;
    }
    redraw(extra);
  }

  controls?.addEventListener("input", ({ target }) => {
    clearTimeout(typing);
    typing = setTimeout(redraw, target.type === "search" ? 200 : 0);
  });
  controls?.addEventListener("submit", (event) => {
    event.preventDefault();
    redraw();
  });
  root.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-turn]");
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    turned = link.dataset.turn;
    follow(link.getAttribute("href"));
  });

  // Drawing again replaces the pager, which would leave a keyboard with no place on the page.
  new MutationObserver(() => {
    if (!turned || root.hasAttribute("aria-busy")) return;
    (root.querySelector(`[data-turn="${turned}"]`) ?? root.querySelector("[data-turn]"))?.focus({
      preventScroll: true,
    });
  }).observe(root, { childList: true, subtree: true });
  controls?.addEventListener("focusin", () => (turned = null));

  window.dash_clientside = {
    ...window.dash_clientside,
    voxtrail: {
      follow() {
        const address = dash_clientside.callback_context.triggered[0]?.value?.points[0].customdata;
        if (typeof address === "string" && address) follow(address);
      },
    },
  };

  new DashRenderer({
    layout_post(layout) {
      layout.props.children = JSON.parse(document.getElementById("panel-layout").textContent);
      layout.props.className = "stack";
    },
    callback_resolved(callback, result) {
      if (callback.clientside_function) return;
      root.removeAttribute("aria-busy");
      failure.hidden = !result.error;
    },
  });
})();
