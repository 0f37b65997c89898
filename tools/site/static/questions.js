// Turns each question's list of options into buttons. The page holds a template of the card for
// every choice, so the feedback is what Jupyter shows.
(() => {
  // A surprise works only once, so a prediction stays made. Other questions are asked again.
  const keyOf = (question) => `kgtutor/${question.dataset.item}`;
  const isPrediction = (question) => question.dataset.kind === "predict";

  function withStorage(action) {
    try {
      return action(localStorage);
    } catch {
      return null; // The browser forbids storage; the questions work without it.
    }
  }

  function reveal(question, outcome) {
    question.querySelector(".kgtutor-question").replaceWith(outcome.content.cloneNode(true));
    if (isPrediction(question)) {
      document.querySelector(".site-forget").hidden = false;
      document.dispatchEvent(new Event("kgtutor-predicted"));
    }
  }

  function buttonFor(question, outcome, label) {
    const button = document.createElement("button");
    button.type = "button";
    button.append(...label);
    button.addEventListener("click", () => {
      if (isPrediction(question)) {
        withStorage((storage) => storage.setItem(keyOf(question), outcome.dataset.choice));
      }
      reveal(question, outcome);
      question.focus({ preventScroll: true }); // The button is gone, and the keyboard stays here.
    });
    return button;
  }

  function ask(question) {
    const outcomes = [...question.querySelectorAll("template")];
    const earlier = withStorage((storage) => storage.getItem(keyOf(question)));
    const made = outcomes.find((outcome) => outcome.dataset.choice === earlier);
    if (made) return reveal(question, made);

    const list = question.querySelector(".kgtutor-options");
    const options = document.createElement("div");
    options.className = "site-options";
    [...list.children].forEach((option, number) => {
      options.append(buttonFor(question, outcomes[number], option.childNodes));
    });
    list.replaceWith(options);
    const skip = buttonFor(question, outcomes.at(-1), [question.dataset.skip]);
    skip.className = "site-skip";
    question.querySelector("details").replaceWith(skip);
  }

  const questions = document.querySelectorAll(".site-question");
  questions.forEach(ask);
  document.querySelector(".site-forget").addEventListener("click", () => {
    withStorage((storage) => questions.forEach((question) => storage.removeItem(keyOf(question))));
    location.reload();
  });
})();
