// A play button and a slider over a figure's frames. They draw without the server, which only hears where they rest.

const LONGEST_FILM = 12_000;
const SLOWEST_FRAME = 700;

export class Player {
  constructor(root, redraw, rest) {
    [this.root, this.redraw, this.rest] = [root, redraw, rest];
    [this.button, this.slider, this.label] = ["button", "input", "output"].map((tag) => root.querySelector(tag));
    this.button.onclick = () => (this.timer ? this.stop() : this.play());
    this.slider.oninput = () => {
      this.pause();
      this.show(this.slider.valueAsNumber);
    };
    this.slider.onchange = () => this.rest(this.slider.valueAsNumber);
  }

  // Without a `place`, the figure shows as it came.
  load(film, place) {
    this.pause();
    [this.film, this.frame, this.root.hidden] = [film, film?.frames[place], !film];
    if (!film) return;
    this.slider.max = film.frames.length - 1;
    this.slider.setAttribute("aria-label", film.prefix.replace(":", ""));
    this.label.style.width = `${film.prefix.length + 2 + Math.max(...film.frames.map(({ name }) => name.length))}ch`;
    this.point(place ?? film.opening);
  }

  point(place) {
    this.slider.value = place;
    this.label.textContent = `${this.film.prefix} ${this.film.frames[place].name}`;
    this.slider.setAttribute("aria-valuetext", this.label.textContent);
  }

  show(place) {
    this.point(place);
    this.frame = this.film.frames[place];
    this.redraw();
  }

  // It goes on from where it was paused or slid to, and otherwise from the start.
  play() {
    const last = this.film.frames.length - 1;
    const step = (place) => {
      this.timer = setTimeout(step, Math.min(SLOWEST_FRAME, LONGEST_FILM / last), place + 1);
      this.show(place);
      if (place === last) this.stop();
    };
    this.button.textContent = "Pause";
    step(this.frame && this.slider.valueAsNumber < last ? this.slider.valueAsNumber + 1 : 0);
  }

  stop() {
    if (!this.timer) return;
    this.pause();
    this.rest(this.slider.valueAsNumber);
  }

  pause() {
    this.timer = clearTimeout(this.timer);
    this.button.textContent = "▶ Play";
  }
}
