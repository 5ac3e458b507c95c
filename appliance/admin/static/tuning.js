// An empty field shows the value that it stands for, which depends on the preset.
"use strict";

const draft = document.querySelector("#draft");
const inherited = JSON.parse(draft.dataset.inherited);

draft.addEventListener("change", () => {
  const values = inherited[draft.elements.preset.value];
  for (const input of draft.querySelectorAll("input[type=number]")) input.placeholder = values[input.name];
});
