// Reads the pages as a person does while the store changes, and reports what went wrong.

const reports = [];
const expect = (holds, problem) => holds || reports.push(fetch(`/test/problem?${new URLSearchParams({ problem })}`));
const one = (selector) => document.querySelector(selector);
const says = (text) => () => document.body.innerText.includes(text);

async function until(done) {
  while (!done()) await new Promise((resume) => setTimeout(resume, 50));
}

const after = (step, done) => fetch(`/test/${step}`).then(() => until(done));

document.addEventListener("securitypolicyviolation", (event) => expect(false, `the policy refused ${event.blockedURI}`));
expect(getComputedStyle(one(".bar")).position === "sticky", "the styles were not applied");
expect(document.documentElement.scrollWidth <= innerWidth, "the page is wider than the window");

if (location.pathname === "/") {
  one("#task-2").focus();
  await after("resume", () => one("#lane-in-progress #task-2"));
  expect(!one("#lane-waiting"), "the empty lane stayed");
  expect(document.activeElement.id === "task-2", "the focus did not follow its task");
  expect(document.title.startsWith("(2)"), "the title is old");
  const fresh = new DOMParser().parseFromString(await (await fetch("/")).text(), "text/html");
  expect(fresh.querySelector("#lanes").isEqualNode(one("#lanes")), "the lanes differ from a fresh page's");
  await Promise.all(reports);
  location.href = "/tasks/1";
} else {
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
  await after("stop", says("The dashboard has stopped"));
  await Promise.all(reports);
  await fetch("/test/done");
}
