// The user's text goes to another machine only with their leave.

import assert from "node:assert/strict";
import { browserTests } from "./support/browser.js";
import { NOT_BUILT_IN, lanaiTest } from "./support/inputs.js";

const test = browserTests({ withLlvm: true });
const LLVM = ["clang"];
const ELSEWHERE = { site: "https://lens.test/" };
const QUESTION = "has to be sent to";
const own = lanaiTest(["CHECK: SUB_F_R"]);

/** The bodies of all that the page posts from now on. */
function watchPosts({ page }) {
  const posts = [];
  page.on("request", (request) => request.method() === "POST" && posts.push(request.postData()));
  return posts;
}

test("the page asks once, and the answer can be changed", LLVM, async (_, newProfile) => {
  const user = await newProfile(ELSEWHERE);
  const posts = watchPosts(user);
  await user.pasteAtHome(NOT_BUILT_IN);
  await user.sees(".message", `${QUESTION} lens.test`);
  await user.button("Keep it in the browser").click();
  await user.page.reload();
  await user.sees(".message", "you chose not to send");
  assert.deepEqual(posts, []);

  await user.button("Send from now on").click();
  await user.seesPass("InstCombine");
  await user.page.reload();
  await user.seesPass("InstCombine");

  await user.button("Open").click();
  await user.page.getByLabel("Send my text").uncheck();
  await user.press("Escape");
  posts.length = 0;
  await user.openFile({ name: "secret.c", text: "int f(int a) { return a * 3; }\n" });
  await user.sees(".message", "you chose not to send");
  assert.deepEqual(posts, []);
});

test("no link, comparison or edit sends a text unasked", LLVM, async (explorer, newProfile) => {
  await explorer.openFile(own);
  const link = new URL(await explorer.shareLink());
  const user = await newProfile(ELSEWHERE);
  const posts = watchPosts(user);

  await user.visit(`explore${link.hash}&engine=llvm`);
  await user.sees(".message", /has to be sent.*from the built-in engine/);
  assert.equal(await user.page.getByLabel("Engine").inputValue(), "builtin");

  await user.visit(`explore${link.hash}&vs=llvm`);
  await user.sees(".comparing", "has not been made");
  await user.sees(".message", QUESTION);
  assert.deepEqual(posts, []);

  // The server's own test is no secret, until it is edited.
  await user.openFixture("lanai/countdown.mir", "engine=llvm");
  await user.sees(".why header", "confirmed against LLVM");
  await user.seesNo(".message");
  posts.length = 0;
  await user.compareWithFile(own);
  await user.sees(".message", QUESTION);
  await user.button("Stop comparing").click();
  await user.seesNo(".message");
  await user.tab("Source");
  await user.prepend("# secret\n");
  await user.sees(".message", QUESTION);
  await user.page.reload();
  await user.sees(".message", QUESTION);
  assert.deepEqual(
    posts.filter((body) => /secret|name: fold/.test(body)),
    [],
  );
});

test("a server on this machine asks only behind a proxy", LLVM, async (explorer, newProfile) => {
  await explorer.openFile(NOT_BUILT_IN);
  await explorer.seesPass("InstCombine");

  const user = await newProfile({ extraHTTPHeaders: { "x-forwarded-for": "127.0.0.1" } });
  await user.openFile(NOT_BUILT_IN);
  await user.sees(".message", QUESTION);
});
