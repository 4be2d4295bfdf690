// The page is complete without this script, which adds pop-ups, filters, zooming and exports.
// Text from a record only ever goes into textContent.

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
const all = (parent, selector) => Array.from(parent.querySelectorAll(selector));

/**
 * @param {ParentNode} parent
 * @param {string} selector Of an element that the page always has there.
 */
const one = (parent, selector) => all(parent, selector)[0];

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {string} [text]
 */
function makeShape(tag, attributes, text = "") {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => shape.setAttribute(name, value));
  shape.textContent = text;
  return shape;
}

/**
 * @param {string} label
 * @param {() => void} action
 */
function button(label, action) {
  const element = make("button", "", label);
  element.addEventListener("click", action);
  return element;
}

/**
 * @param {string} label
 * @param {() => string} text
 */
function copyButton(label, text) {
  const element = button(label, async () => {
    try {
      await navigator.clipboard.writeText(text());
      element.textContent = "Copied";
    } catch (refusal) {
      element.textContent = "The browser refused";
    }
    setTimeout(() => (element.textContent = label), 1500);
  });
  return element;
}

/** @param {HTMLElement} command */
function addCopying(command) {
  command.append(copyButton("Copy", () => one(command, "code").textContent || ""));
  return command;
}

function openWitnessesOnClick() {
  const dialog = /** @type {HTMLDialogElement} */ (one(document, "dialog"));
  document.addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest("td a");
    if (link) {
      event.preventDefault();
      const popup = make("div", "popup");
      popup.append(...one(document, link.getAttribute("href") || "").cloneNode(true).childNodes);
      all(popup, ".command").forEach(addCopying);
      one(dialog, "div").replaceChildren(popup);
      dialog.showModal();
      dialog.scrollTop = 0;
    } else if (event.target === dialog) {
      dialog.close();
    }
  });
}

/**
 * The rows that the filter leaves.
 * @param {HTMLElement} sheet
 */
function asMarkdown(sheet) {
  const header = all(sheet, "thead th");
  const line = (/** @type {string[]} */ cells) =>
    `| ${header.map((_, column) => cells[column] || "").join(" | ")} |\n`;
  const texts = (/** @type {HTMLElement[]} */ cells) =>
    cells.map((cell) => (cell.textContent || "").trim().replace(/[\\`*_[\]<>|&#~$]/g, "\\$&"));
  const rule = header.map((cell) => (cell.matches(".r") ? "--:" : cell.matches(".m") ? ":-:" : "---"));
  const rows = all(sheet, "tbody tr:not([hidden])").map((row) => line(texts(all(row, "th, td"))));
  return line(texts(header)) + line(rule) + rows.join("");
}

/** @param {HTMLElement} sheet */
function addTableTools(sheet) {
  const rows = all(sheet, "tbody tr:not(.group)");
  const scroll = one(sheet, ".scroll");
  if (rows.length > 30) {
    const filter = document.createElement("input");
    filter.type = "search";
    filter.placeholder = "Filter by words";
    filter.setAttribute("aria-label", filter.placeholder);
    filter.addEventListener("input", () => {
      const words = filter.value.toLowerCase().split(/\s+/);
      for (const row of rows) {
        const text = Array.from(row.children, (cell) => cell.textContent).join(" ").toLowerCase();
        row.hidden = !words.every((word) => text.includes(word));
      }
    });
    scroll.before(make("div", "tools", filter));
  }
  if (all(sheet, "thead").length > 0) {
    sheet.append(make("div", "tools", copyButton("Copy as Markdown", () => asMarkdown(sheet))));
  }
}

/**
 * The plot as it is now zoomed.
 * @param {HTMLElement} figure
 */
function saveImage(figure) {
  const template = /** @type {HTMLTemplateElement} */ (one(figure, "template.image"));
  const image = /** @type {Element} */ (template.content.children[0].cloneNode(true));
  one(image, "style").textContent = one(document, "#plot-style").textContent;
  one(image, ".square").append(...one(figure, ".square").cloneNode(true).childNodes);
  all(image, ".selection").forEach((selection) => selection.remove());
  const link = document.createElement("a");
  link.href = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(image))}`;
  link.download = figure.dataset.file || "";
  link.click();
}

/** @param {string | undefined} list Items a space apart, each of fields a comma apart. */
const fieldsOf = (list) => (list || "").trim().split(" ").map((item) => item.split(","));

/** @param {string} hex */
function withDecimal(hex) {
  const value = new Float32Array(Uint32Array.of(Number(hex)).buffer)[0];
  return hex.length === 10 ? `${Number(value.toPrecision(9))} (${hex})` : hex;
}

/** A view of part of a plot's x axis, whose whole runs from 0 to 1. */
class Zoom {
  /** @param {HTMLElement} figure */
  constructor(figure) {
    this.figure = figure;
    this.square = one(figure, ".square");
    this.data = one(figure, "template.zoom").dataset;
    this.slots = Number(this.data.slots);
    this.size = (one(figure, ".traces").getAttribute("viewBox") || "").split(" ").slice(2).map(Number);
    this.left = 0;
    this.width = 1;
    /** @type {number | null} */
    this.dragStart = null;
    this.selection = makeShape("rect", { class: "selection", height: "100%", width: "0" });
    this.readout = make("div", "readout", "Drag across the plot to zoom. Click a peak for its input and a command.");
    this.square.append(this.selection);
    one(figure, ".frame").after(this.readout);
    figure.classList.add("zoomable");
    this.listen();
  }

  listen() {
    this.square.addEventListener("pointerdown", (event) => {
      this.dragStart = this.placeOf(event);
      this.square.setPointerCapture(event.pointerId);
    });
    this.square.addEventListener("pointermove", (event) => {
      if (this.dragStart !== null) {
        this.select(this.dragStart, this.placeOf(event));
      }
    });
    this.square.addEventListener("pointerup", (event) => this.release(this.placeOf(event)));
    this.square.addEventListener("pointercancel", () => this.release(null));
    this.square.addEventListener("dblclick", () => this.show(0, 1));
    new ResizeObserver(() => this.drawTicks()).observe(one(this.figure, ".frame"));
  }

  buttons() {
    return [
      button("Zoom in", () => this.show(this.left + this.width / 4, this.width / 2)),
      button("Zoom out", () => this.show(this.left - this.width / 2, this.width * 2)),
      button("Left", () => this.show(this.left - this.width / 3, this.width)),
      button("Right", () => this.show(this.left + this.width / 3, this.width)),
      button("All", () => this.show(0, 1)),
    ];
  }

  /**
   * From 0 to 1 across what is in view.
   * @param {PointerEvent} event
   */
  placeOf(event) {
    const { left, width } = this.square.getBoundingClientRect();
    return Math.min(Math.max((event.clientX - left) / width, 0), 1);
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  select(from, to) {
    this.selection.setAttribute("x", `${100 * Math.min(from, to)}%`);
    this.selection.setAttribute("width", `${100 * Math.abs(to - from)}%`);
  }

  /** @param {number | null} end */
  release(end) {
    const start = this.dragStart;
    this.dragStart = null;
    this.select(0, 0);
    if (start === null || end === null) {
      return;
    }
    const reach = 6 / this.square.getBoundingClientRect().width;
    if (Math.abs(end - start) > reach) {
      this.show(this.left + this.width * Math.min(start, end), this.width * Math.abs(end - start));
    } else {
      this.select(Math.max(end - reach, 0), Math.min(end + reach, 1));
      this.readOff(end - reach, end + reach);
    }
  }

  /**
   * @param {number} left
   * @param {number} width
   */
  show(left, width) {
    this.width = Math.min(Math.max(width, 8 / this.slots), 1);
    this.left = Math.min(Math.max(left, 0), 1 - this.width);
    const [across, high] = this.size;
    one(this.figure, ".traces").setAttribute("viewBox", `${this.left * across} 0 ${this.width * across} ${high}`);
    this.select(0, 0);
    this.drawTicks();
  }

  drawTicks() {
    const pixels = this.square.getBoundingClientRect().width;
    if (pixels === 0) {
      return;
    }
    /** @type {number[]} */
    const taken = [];
    const shapes = [];
    for (const [at, label] of fieldsOf(this.data.ticks)) {
      const place = (Number(at) - this.left) / this.width;
      if (place >= 0 && place <= 1 && taken.every((other) => Math.abs(other - place) * pixels >= 56)) {
        const x = `${100 * place}%`;
        taken.push(place);
        shapes.push(
          makeShape("line", { class: "grid", x1: x, x2: x, y2: "100%" }),
          makeShape("text", { x, y: "100%", dy: "17", "text-anchor": "middle" }, label)
        );
      }
    }
    one(this.figure, ".ticks").replaceChildren(...shapes);
  }

  /**
   * Shows each trace's largest bin in that part of the view.
   * @param {number} from
   * @param {number} to
   */
  readOff(from, to) {
    const [first, last] = [from, to].map((place) => Math.floor((this.left + place * this.width) * this.slots));
    this.readout.replaceChildren();
    for (const { dataset } of all(this.figure, "template.trace")) {
      const [worst] = fieldsOf(dataset.bins)
        .filter(([slot]) => Number(slot) >= first && Number(slot) <= last)
        .sort((a, b) => Number(b[1]) - Number(a[1]));
      const finding = worst ? `${worst[1]} ULP at ${withDecimal(worst[2])}` : "no inexact result here";
      this.readout.append(make("p", "", `${dataset.name}: ${finding}`));
      if (worst) {
        const command = (dataset.command || "").replace("INPUT", worst[2]);
        this.readout.append(addCopying(make("div", "command", make("code", "", command))));
      }
    }
  }
}

/** Paper cannot be clicked, so folded parts open for it, except for the longest. */
function unfoldForPrinting() {
  /** @type {HTMLElement[]} */
  let unfolded = [];
  window.addEventListener("beforeprint", () => {
    unfolded = all(document, "details:not([open]):not(.long)");
    unfolded.forEach((details) => details.toggleAttribute("open", true));
  });
  window.addEventListener("afterprint", () => unfolded.forEach((details) => details.removeAttribute("open")));
}

openWitnessesOnClick();
unfoldForPrinting();
all(document, "section .command, .section .command").forEach(addCopying);
all(document, ".sheet").forEach(addTableTools);
for (const figure of all(document, "figure")) {
  const zooming = figure.querySelector("template.zoom") ? new Zoom(figure).buttons() : [];
  figure.append(make("div", "tools", ...zooming, button("Save as SVG", () => saveImage(figure))));
}
