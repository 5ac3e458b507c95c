// Every page works without this script, except that nothing refreshes by itself.
"use strict";

// <button data-confirm="Question?"> asks before it submits.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
