"use strict";

// The address holds the whole state, as #ITEM?words=...&verdict=..., so that Back and links work.

const filter = document.getElementById("filter");
const all = (selector) => [...document.querySelectorAll(selector)];
const wordsIn = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().match(/[\p{L}\d]+/gu) ?? [];

function address() {
  const [id, query] = location.hash.slice(1).split("?");
  return { id, query: new URLSearchParams(query) };
}

function setAddress(id, query, method = "pushState") {
  const hash = `#${id}${query.size ? `?${query}` : ""}`;
  if (hash !== (location.hash || "#")) history[method](null, "", hash);
}

/** The filter's choices, less those that it starts with. */
function choices() {
  const usual = ([name, value]) => !value || (name === "scale" && value === filter.scale[0].value);
  return new URLSearchParams([...new FormData(filter)].filter((choice) => !usual(choice)));
}

/** Set the filter, and show what matches. A figure has no verdict, so those don't hide it. */
function applyFilter(query) {
  for (const field of filter.elements) {
    if (field.type === "checkbox") field.checked = query.getAll(field.name).includes(field.value);
    else field.value = query.get(field.name) ?? field.options?.[0].value ?? "";
  }
  const verdicts = query.getAll("verdict");
  const figureMatches = ({ dataset }) => {
    const own = wordsIn(dataset.words);
    const found = (wanted) => own.some((word) => word.startsWith(wanted));
    return wordsIn(filter.words.value).every(found) && ["", dataset.paper].includes(filter.paper.value);
  };
  const claimMatches = (claim) =>
    figureMatches(claim) &&
    (!verdicts.length || verdicts.includes(claim.dataset[filter.scale.value])) &&
    (!filter.differs.checked || claim.dataset.differs);
  const kinds = [["claims", all(".claim"), claimMatches], ["figures", all("figure"), figureMatches]];
  for (const [name, items, matches] of kinds) {
    for (const item of items) item.hidden = !matches(item);
    const shown = items.filter((item) => !item.hidden).length;
    document.getElementById(`${name}-shown`).value = `${shown} of ${items.length}`;
  }
  document.getElementById("nothing").hidden = all(":is(.claim, figure):not([hidden])").length > 0;
}

/** Show what the address names: its filter, and a claim, panel, figure or table. */
function follow() {
  const { id, query } = address();
  const target = document.getElementById(id);
  applyFilter(query);
  for (const dialog of all("dialog[open]")) if (dialog !== target) dialog.close();
  if (target instanceof HTMLDialogElement) {
    const enlarged = target.querySelector(".enlarged img");
    if (enlarged) enlarged.src = document.getElementById(`${id}-picture`).src;
    if (!target.open) target.showModal();
    target.scrollTop = 0;
  } else if (target) {
    if (target.hidden) {
      setAddress(id, new URLSearchParams(), "replaceState");
      applyFilter(new URLSearchParams());
    }
    if (target instanceof HTMLDetailsElement) target.open = true;
    target.scrollIntoView();
  }
}

/** Save one of the files that the page carries, each gzipped and in Base64. */
async function download(name) {
  const packed = atob(document.getElementById(`file-${name}`).textContent);
  const bytes = Uint8Array.from(packed, (character) => character.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const href = URL.createObjectURL(await new Response(unpacked).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

document.addEventListener("click", (event) => {
  const { target } = event;
  const claim = target.closest(".claim > summary")?.parentElement;
  const link = target.closest('a[href^="#"]');
  if (claim && !claim.open) setAddress(claim.id, choices());
  else if (claim?.id === address().id) setAddress("", choices());
  if (target.dataset.download) download(target.dataset.download);
  if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    const [id, query] = link.hash.slice(1).split("?");
    setAddress(id, query ? new URLSearchParams(query) : choices());
    follow();
  }
});

document.addEventListener("input", ({ target }) => {
  // A search is one step of the history, however many letters it has.
  const goesOn = target === filter.words && address().query.has("words") && !address().id;
  setAddress("", choices(), goesOn ? "replaceState" : "pushState");
  applyFilter(choices());
});

document.getElementById("clear").addEventListener("click", () => {
  setAddress("", new URLSearchParams());
  follow();
});

for (const dialog of all("dialog")) {
  dialog.addEventListener("close", () => {
    if (!dialog.open && address().id === dialog.id) setAddress("", choices());
  });
}

window.addEventListener("popstate", () => {
  for (const claim of all(".claim[open]")) claim.open = false;
  follow();
});

window.addEventListener("beforeprint", () => {
  const closed = all("details:not([open])");
  const setOpen = (open) => closed.forEach((details) => (details.open = open));
  setOpen(true);
  window.addEventListener("afterprint", () => setOpen(false), { once: true });
});

filter.addEventListener("submit", (event) => event.preventDefault());
follow();
