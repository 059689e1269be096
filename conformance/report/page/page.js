const getElement = (id) => document.getElementById(id);
const data = JSON.parse(getElement("data").textContent);
const cases = new Map(data.cases.map((testCase) => [testCase.id, testCase]));
const filters = getElement("filters");
const controls = filters.elements;
const FAILURE_VERDICTS = ["fail", "unstable", "known"];
const PROSE_LABELS = ["Rule", "Why", "Client", "Note", "Problem"];
const PAGE_SIZE = 50;
const ARROW_OFFSETS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

// Strings among the children become text nodes, so nothing is ever parsed as HTML.
function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const formatCount = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const getUniqueValues = (items, key) => [...new Set(items.map((testCase) => testCase[key]))];
const filterByVerdict = (items, ...verdicts) => items.filter((testCase) => verdicts.includes(testCase.verdict));
const createBadge = (className, text) => createElement("span", { className: `badge ${className}` }, text);
const createCaseBadge = ({ verdict, level }) => createBadge(`${verdict} ${level}`, `${verdict} · ${level}`);

function getStatusClass(items) {
  const failures = filterByVerdict(items, "fail");
  if (failures.length) return failures.every((testCase) => testCase.level === "should") ? "fail should" : "fail";
  return ["error", "unstable", "known", "unsupported", "pass"].find((v) => filterByVerdict(items, v).length) ?? "skip";
}

function createGridCell(topic, wire, items) {
  const judgedCount = filterByVerdict(items, "pass", "unsupported", ...FAILURE_VERDICTS).length;
  const fallbackText = ["error", "blocked"].find((verdict) => filterByVerdict(items, verdict).length) ?? "–";
  const text = judgedCount ? `${filterByVerdict(items, "pass").length} / ${judgedCount}` : fallbackText;
  const ariaLabel = `${topic || "All topics"} on ${wire}: ${text}`;
  const button = createElement("button", { className: getStatusClass(items), tabIndex: -1, ariaLabel }, text);
  Object.assign(button.dataset, { topic, wire });
  button.onclick = () => {
    const isPressed = button.ariaPressed === "true";
    controls.topic.value = isPressed ? "" : topic;
    controls.wire.value = isPressed ? "" : wire;
    applyFilters();
    if (!isPressed) getElement("causes").firstElementChild.scrollIntoView({ block: "nearest" });
  };
  return createElement("td", {}, button);
}

function createGridRow(topic, items) {
  const cells = data.wires.map((wire) => createGridCell(topic, wire, items.filter((testCase) => testCase.wire === wire)));
  return createElement("tr", {}, createElement("th", { scope: "row" }, topic || "All topics"), ...cells);
}

function drawGrid() {
  const grid = getElement("grid");
  const executedCases = data.cases.filter((testCase) => testCase.verdict !== "skip");
  const topics = getUniqueValues(executedCases, "topic").sort();
  const rows = topics.map((topic) => [topic, executedCases.filter((testCase) => testCase.topic === topic)]);
  const countFailures = ([, items]) => filterByVerdict(items, "error", ...FAILURE_VERDICTS).length;
  rows.sort((a, b) => countFailures(b) - countFailures(a));
  const headerCells = data.wires.map((wire) => createElement("th", { scope: "col" }, wire));
  grid.append(createElement("tr", {}, createElement("td", {}), ...headerCells), createGridRow("", executedCases));
  grid.append(...rows.map((row) => createGridRow(...row)));
  // The grid is one tab stop, within which the arrow keys move.
  let focusedButton = grid.querySelector("button");
  if (focusedButton) focusedButton.tabIndex = 0;
  grid.addEventListener("focusin", ({ target }) => {
    focusedButton.tabIndex = -1;
    (focusedButton = target).tabIndex = 0;
  });
  grid.onkeydown = (event) => {
    if (!ARROW_OFFSETS[event.key]) return;
    event.preventDefault();
    const [rowOffset, columnOffset] = ARROW_OFFSETS[event.key];
    const cell = event.target.closest("td");
    const row = grid.rows[cell.parentNode.rowIndex + rowOffset];
    row?.cells[cell.cellIndex + columnOffset]?.querySelector("button")?.focus();
  };
}

function createEntryView({ leg, title, headers, parts, marked, scripted }) {
  const name = leg.replace("->", "→");
  const getClassName = (index) => (index === marked ? "marked" : scripted.includes(index) ? "scripted" : "");
  const events = parts.map((part, index) => createElement("pre", { className: getClassName(index) }, part));
  const headerElements = [createElement("summary", {}, formatCount(headers.length, "header")), createElement("pre", {}, headers.join("\n"))];
  return createElement(
    "article",
    { className: `entry leg-${data.legs.indexOf(leg)}` },
    createElement("header", {}, createElement("h3", {}, name), createElement("code", {}, title)),
    createElement("details", {}, ...headerElements),
    createElement("div", { className: "events", tabIndex: 0, role: "group", ariaLabel: name }, ...events),
  );
}

// Only an HTTP or HTTPS URL becomes a link, since a report can contain any text.
function createSourceView(url) {
  const isHttpUrl = /^https?:\/\/\S+$/.test(url);
  return createElement("div", {}, isHttpUrl ? createElement("a", { href: url, rel: "noreferrer" }, url) : url);
}

function showCase(container, testCase) {
  const fields = Object.entries(testCase.fields).flatMap(([label, text]) => {
    const className = PROSE_LABELS.includes(label) ? "" : `literal ${label.toLowerCase()}`;
    const children = label === "Source" ? text.split("\n").map(createSourceView) : [text];
    return [createElement("dt", {}, label), createElement("dd", { className }, ...children)];
  });
  container.replaceChildren(
    createElement("dl", { className: "fields" }, ...fields),
    createElement("div", { className: "legs" }, ...testCase.transcript.map(createEntryView)),
  );
  for (const events of container.querySelectorAll(".events")) {
    const event = events.querySelector(".marked") ?? events.querySelector(".scripted");
    if (event) events.scrollTop = event.offsetTop - 40;
  }
}

// A cause's body is built when it is first opened, so thousands of failures do not slow the initial render.
function createCauseView(cause, items) {
  const wires = getUniqueValues(items, "wire");
  const wireSummary = wires.length > 3 ? formatCount(wires.length, "wire") : wires.join(", ");
  const summary = createElement(
    "summary",
    {},
    createCaseBadge(items[0]),
    createElement("code", {}, cause.id),
    createElement("span", {}, cause.rule),
    createElement("span", { className: "muted" }, `${formatCount(items.length, "case")} on ${wireSummary}`),
  );
  const details = createElement("details", { className: "cause" }, summary);
  const renderBody = () => {
    const container = createElement("div", {});
    const options = items.map(({ id, verdict }) => new Option(`${id}: ${verdict}`, id));
    const select = createElement("select", { onchange: () => showCase(container, cases.get(select.value)) }, ...options);
    const selector = createElement("label", { className: "case-selector" }, formatCount(items.length, "case"), select);
    details.append(createElement("div", {}, ...(items.length > 1 ? [selector] : []), container));
    showCase(container, items[0]);
  };
  details.addEventListener("toggle", renderBody, { once: true });
  return details;
}

function drawOtherCases(items, limit) {
  const createItem = (testCase) =>
    createElement("li", {}, createCaseBadge(testCase), createElement("code", {}, testCase.id), createElement("span", { className: "muted" }, testCase.note));
  const placeholder = items.length ? [] : [createElement("li", { className: "muted" }, "None.")];
  getElement("others").replaceChildren(...items.slice(0, limit).map(createItem), ...placeholder);
  Object.assign(getElement("more"), {
    hidden: items.length <= limit,
    textContent: `Show more of the ${formatCount(items.length, "case")}`,
    onclick: () => drawOtherCases(items, limit * 5),
  });
}

function matchesFilters(testCase) {
  const searchTerms = controls.text.value.toLowerCase().split(/\s+/);
  testCase.text ??= [testCase.id, testCase.note, ...testCase.requirements, ...Object.values(testCase.fields ?? {})]
    .join(" ")
    .toLowerCase();
  const matchesControl = (key) => ["", testCase[key]].includes(controls[key].value);
  return ["topic", "wire", "level", "verdict"].every(matchesControl) && searchTerms.every((w) => testCase.text.includes(w));
}

function applyFilters() {
  const visibleCases = new Set(data.cases.filter(matchesFilters));
  const totals = data.verdicts.map((verdict) => [verdict, filterByVerdict([...visibleCases], verdict).length]);
  getElement("totals").replaceChildren(
    ...totals.filter(([, n]) => n).map(([verdict, n]) => createBadge(verdict, `${n.toLocaleString("en")} ${verdict}`)),
  );
  const views = data.causes
    .map((cause) => [cause, cause.cases.map((id) => cases.get(id)).filter((testCase) => visibleCases.has(testCase))])
    .filter(([, items]) => items.length)
    .map((causeAndCases) => createCauseView(...causeAndCases));
  const placeholder = visibleCases.size < cases.size ? "None match the filters." : "None.";
  getElement("causes").replaceChildren(...(views.length ? views : [createElement("p", { className: "muted" }, placeholder)]));
  if (views.length === 1) views[0].open = true;
  const verdictOrder = ["blocked", "unsupported", "pass", "skip"];
  drawOtherCases(verdictOrder.flatMap((verdict) => filterByVerdict([...visibleCases], verdict)), PAGE_SIZE);
  for (const button of getElement("grid").querySelectorAll("button")) {
    const { topic, wire } = button.dataset;
    button.ariaPressed = topic === controls.topic.value && wire === controls.wire.value;
  }
}

for (const key of ["topic", "wire", "level", "verdict"]) {
  const options = getUniqueValues(data.cases, key).sort().map((value) => new Option(value));
  controls[key].append(new Option("any", ""), ...options);
}
filters.oninput = applyFilters;
filters.onsubmit = (event) => event.preventDefault();
// The controls are cleared only after this event.
filters.onreset = () => setTimeout(applyFilters);
document.onkeydown = (event) => {
  if (event.key === "/" && event.target !== controls.text) {
    event.preventDefault();
    controls.text.focus();
  }
};
drawGrid();
applyFilters();
