// One history entry for a page change, and none for a control.
// Streamlit makes an entry for every new query, and files it under whichever page the address bar names just then.
// So view.py signs each query with its page, and here it goes into that page's entry or nowhere.

const SIGNATURE = /[?&]_page=([^&]*)$/;
const push = history.pushState.bind(history);
const replace = history.replaceState.bind(history);

// After Back or Forward, a late answer for the page just left must not make an entry: that would wipe those ahead.
let wentThroughHistory = false;
addEventListener("popstate", () => (wentThroughHistory = true));
addEventListener("click", () => (wentThroughHistory = false), true);

history.pushState = history.replaceState = (state, title, address) => {
  const { pathname, search } = new URL(address, location);
  const signer = search.match(SIGNATURE)?.[1];
  const isOwn = signer !== undefined && pathname.endsWith(`/${signer}`);
  const query = signer === undefined || isOwn ? search.replace(SIGNATURE, "") : "";
  if (pathname !== location.pathname) {
    if (!wentThroughHistory) push(state, title, pathname + query);
  } else if (isOwn) {
    replace(state, title, pathname + query);
  }
};
