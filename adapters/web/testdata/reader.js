// Reads the pages as a person does while the store changes, and reports what went wrong. Each page has a part, which names the next.

const reports = [];
const expect = (holds, problem) => holds || reports.push(fetch(`/test/problem?${new URLSearchParams({ problem: `${location.pathname}: ${problem}` })}`));
const one = (selector) => document.querySelector(selector);
const link = (within, text) => [...document.querySelectorAll(`${within} a`)].find((a) => a.textContent.includes(text));
const says = (text) => () => document.body.textContent.includes(text);

async function until(done) {
  while (!done()) await new Promise((resume) => setTimeout(resume, 20));
}

// The page refreshes at once when its tab comes into view, which spares the wait.
async function after(step, done) {
  await fetch(`/test/${step}`);
  await until(() => done() || void document.onvisibilitychange?.());
}

async function keepsFocus(on, step, done) {
  on.focus();
  const name = on.getAttribute("href");
  await after(step, done);
  expect(document.activeElement.getAttribute("href") === name, `after ${step}, the focus has gone from ${name} to ${document.activeElement.outerHTML.slice(0, 200)}`);
}

document.addEventListener("securitypolicyviolation", (event) => expect(false, `the policy refused ${event.blockedURI}`));
expect(getComputedStyle(one(".bar")).position === "sticky", "the styles were not applied");

// A window cannot be that narrow, but a frame can.
async function fits(path) {
  const frame = Object.assign(document.createElement("iframe"), { width: 320, src: `${path}?framed` });
  await new Promise((resume) => document.documentElement.append(Object.assign(frame, { onload: resume })));
  const page = frame.contentDocument.documentElement;
  for (const fold of page.querySelectorAll("details")) fold.open = true;
  expect(page.scrollWidth <= page.clientWidth, `${path} is ${page.scrollWidth} px wide`);
  for (const element of page.querySelectorAll("body :not(pre *, table *, svg *, .brand, .brand *, .verdict *)")) {
    const box = element.getBoundingClientRect();
    const spills = getComputedStyle(element).overflowX === "visible" && element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1;
    expect(box.right <= page.clientWidth + 1 && !spills, `in ${path}, this does not fit: ${element.outerHTML.slice(0, 150)}`);
  }
  frame.remove();
}

const parts = {
  async "/"() {
    for (const path of ["/", "/inbox", "/runs", "/closed", "/tasks/1", "/tasks/9", "/tasks/9/runs/9", "/nowhere"]) await fits(path);
    await keepsFocus(one("#task-2"), "resume", () => one("#lane-in-progress #task-2"));
    expect(!one("#lane-waiting"), "the empty lane stayed");
    await keepsFocus(link("#strip", "ci-red"), "approve", () => one("#task-4") && one("#lane-draft"));
    expect(document.title.startsWith("(3)"), `the title is ${document.title}`);
    const fresh = new DOMParser().parseFromString(await (await fetch("/")).text(), "text/html");
    expect(fresh.querySelector("main").isEqualNode(one("main")), "the page differs from a fresh one");
    return "/inbox/";
  },

  async "/inbox/"() {
    await keepsFocus(link("main", "Gift cards"), "assign", says("Newer work"));
    return "/tasks/9/runs/9";
  },

  async "/tasks/9/runs/9"() {
    const log = one("#log-view");
    const placeOf = (line) => {
      const range = new Range();
      const text = [...one("#log-lines").childNodes].find((node) => node.data.includes(line));
      range.setStart(text, text.data.indexOf(line));
      range.setEnd(text, text.data.indexOf(line) + 1);
      return range.getBoundingClientRect().top - log.getBoundingClientRect().top;
    };
    await after("log", says("line 7999\n"));
    expect(log.scrollTop > -2, "a reader at the end was left behind");
    log.scrollTop = -3000;
    const before = placeOf("line 7900\n");
    await after("log", says("line 11999\n"));
    expect(Math.abs(placeOf("line 7900\n") - before) < 1, `the text slid by ${placeOf("line 7900\n") - before} px`);
    await after("break", says("The store cannot be read"));
    await after("mend", () => !says("The store cannot be read")());
    await after("log", says("line 15999\n"));
    const numbers = one("#log-lines").textContent.match(/\d+/g).map(Number);
    expect(numbers.every((number, i) => number === numbers[0] + i), "lines were lost or repeated");
    one("#resume").focus();
    const key = new KeyboardEvent("keydown", { key: "Enter", bubbles: true, cancelable: true });
    document.activeElement.dispatchEvent(key);
    expect(getSelection().toString() === one("#resume").textContent, "Enter did not take the session command");
    return "/tasks/WEB-7";
  },

  async "/tasks/WEB-7"() {
    await keepsFocus(link("#checks", "unit"), "check", () => link("#checks", "build"));
    await keepsFocus(link("#threads", "spec"), "comment", says("An earlier link"));
    await after("break", says("The store cannot be read"));
    expect(one("#history"), "the page was wiped");
    await after("mend", () => !says("The store cannot be read")());

    one("#phase-1-2 summary").click();
    getSelection().selectAllChildren(one("#report-1"));
    scrollTo(0, 200);
    const selected = getSelection().toString();
    await after("rewrite", says("a later note"));
    expect(scrollY === 200, `the page scrolled to ${scrollY}`);
    expect(one("#phase-1-2").open, "the phase was folded again");
    expect(selected !== "" && getSelection().toString() === selected, "the selection changed");
    getSelection().removeAllRanges();
    await until(says("A second thought"));
    await after("stop", () => one(".gone"));
    return "/test/done";
  },
};

const next = await parts[location.pathname]().catch((error) => void expect(false, error.stack));
await Promise.all(reports);
location.href = next ?? "/test/done";
