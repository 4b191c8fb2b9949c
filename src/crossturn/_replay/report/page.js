// Filters the turns and shows them a batch at a time, so that thousands cost no more layout than fifty.
// Without scripts the page is whole, and shows every turn.
document.documentElement.classList.add("scripted");

addEventListener("DOMContentLoaded", () => {
  const BATCH = 50;
  const [verdict, model, order, search, count, more, filters] =
    ["verdict", "model", "order", "search", "count", "more", "filters"].map((id) => document.getElementById(id));
  const main = document.querySelector("main");
  const byUrgency = [...main.children];
  const asRecorded = [...byUrgency].sort((a, b) => a.dataset.order - b.dataset.order);
  const texts = new Map();
  let matching = [];

  const answersOf = (turn) => [...turn.querySelectorAll("[data-model]")];
  const isChosen = (answer) => !model.value || answer.dataset.model === model.value;

  function hasVerdict(answer) {
    if (verdict.value === "disagree") return !("agrees" in answer.dataset);
    return !verdict.value || answer.dataset.verdict === verdict.value;
  }

  function hasWords(turn) {
    if (!search.value) return true;
    if (!texts.has(turn)) texts.set(turn, turn.textContent.toLowerCase());
    return texts.get(turn).includes(search.value.toLowerCase());
  }

  function showMore() {
    const shown = main.childElementCount;
    for (const turn of matching.slice(shown, shown + BATCH)) {
      for (const answer of answersOf(turn)) answer.hidden = !isChosen(answer);
      main.append(turn);
    }
    const left = matching.length - main.childElementCount;
    more.hidden = !left;
    more.textContent = `Show more (${left.toLocaleString("en")} left)`;
  }

  function filter() {
    matching = (order.value ? asRecorded : byUrgency).filter(
      (turn) => answersOf(turn).some((answer) => isChosen(answer) && hasVerdict(answer)) && hasWords(turn),
    );
    if (model.value && !order.value) {
      const agrees = (turn) => answersOf(turn).some((answer) => isChosen(answer) && "agrees" in answer.dataset);
      matching.sort((a, b) => agrees(a) - agrees(b));
    }
    count.value = `${matching.length.toLocaleString("en")} of ${byUrgency.length.toLocaleString("en")}`;
    main.replaceChildren();
    showMore();
  }

  filters.addEventListener("input", () => {
    filter();
    const heading = filters.previousElementSibling;
    if (heading.getBoundingClientRect().top < 0) heading.scrollIntoView();
  });
  // Texts that stand side by side unfold together.
  main.addEventListener("change", ({ target }) => {
    for (const box of target.closest(".sides")?.querySelectorAll("input") ?? []) box.checked = target.checked;
  });
  more.addEventListener("click", showMore);
  filter();
  main.classList.add("ready");
});
