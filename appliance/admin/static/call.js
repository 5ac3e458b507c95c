// Ties the recording to the timeline: a click plays from there, and a line follows the sound.
"use strict";

const audio = document.querySelector("audio");
const staves = [...document.querySelectorAll(".stave")];

function playFrom(seconds) {
  audio.currentTime = Math.max(0, seconds);
  audio.play().catch(() => {}); // a pause may overtake it
}

function follow() {
  for (const stave of staves) {
    const into = audio.currentTime - stave.dataset.start;
    const head = stave.querySelector(".playhead");
    head.setAttribute("visibility", into >= 0 && into < stave.dataset.seconds ? "visible" : "hidden");
    head.setAttribute("transform", `translate(${into * stave.dataset.scale})`);
  }
}

function followWhilePlaying() {
  follow();
  if (!audio.paused) requestAnimationFrame(followWhilePlaying);
}

if (audio) {
  audio.addEventListener("play", followWhilePlaying);
  audio.addEventListener("seeked", follow);
  for (const button of document.querySelectorAll(".seek")) {
    button.addEventListener("click", () => playFrom(Number(button.dataset.at)));
  }
  for (const stave of staves) {
    stave.addEventListener("click", (event) => {
      const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(stave.getScreenCTM().inverse());
      playFrom(Number(stave.dataset.start) + Math.max(0, point.x) / stave.dataset.scale);
    });
  }
}
