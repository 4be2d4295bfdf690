// Lets the reader flip the bits of a value. What it shows must be what `readings_of` in bit_fields.cpp gives, to the
// letter. All arithmetic is on whole numbers of any size, so it is exact in every format.
/* global BigInt */

/**
 * @typedef {object} Format
 * @property {string} encoding "ieee", "nan-only", "finite", "signed" or "unsigned".
 * @property {number} width
 * @property {number} exponent Bits in that field, like the next two.
 * @property {number} fraction
 * @property {number} padding
 */

const [zero, one, two, four, five, ten] = [0, 1, 2, 4, 5, 10].map(BigInt);

/** @param {number} position */
const bit = (position) => one << BigInt(position);

/**
 * @param {bigint} bits
 * @param {number} lowest
 * @param {number} count
 */
const fieldOf = (bits, lowest, count) => (bits >> BigInt(lowest)) & (bit(count) - one);

/**
 * @param {Format} format
 * @param {bigint} bits
 */
const exponentField = (format, bits) => Number(fieldOf(bits, format.width - 1 - format.exponent, format.exponent));

/**
 * whole x 10^scale, as C's %g writes it with that precision.
 * @param {bigint} whole
 * @param {number} scale
 * @param {number} precision
 */
function decimalText(whole, scale, precision) {
  const all = whole.toString();
  const digits = all.slice(0, all.search(/[1-9]0*$/) + 1);
  const exponent = all.length - 1 + scale;
  if (exponent < -4 || exponent >= precision) {
    const power = `${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
    return `${digits[0]}${digits.length > 1 ? "." : ""}${digits.slice(1)}e${power}`;
  }
  if (exponent < 0) {
    return `0.${"0".repeat(-exponent - 1)}${digits}`;
  }
  const fraction = digits.slice(exponent + 1);
  return digits.slice(0, exponent + 1).padEnd(exponent + 1, "0") + (fraction ? `.${fraction}` : "");
}

/**
 * @param {bigint} whole
 * @param {number} scale
 */
function exactText(whole, scale) {
  const text = decimalText(whole, scale, Infinity);
  return text.length > 40 && !/[.e]/.test(text) ? `${text[0]}.${text.slice(1)}e+${text.length - 1}` : text;
}

/**
 * The exact and the shortest decimal of significand x 2^exponent, which is not zero.
 * @param {bigint} significand
 * @param {number} exponent
 * @param {boolean} isNearerBelow Whether the gap to the value below is half of that to the value above.
 */
function decimalsOf(significand, exponent, isNearerBelow) {
  // A quarter of the gap above is quarter x 10^scale.
  const scale = Math.min(exponent - 2, 0);
  const quarter = scale < 0 ? five ** BigInt(-scale) : bit(exponent - 2);
  const value = four * significand * quarter;
  const low = value - (isNearerBelow ? one : two) * quarter;
  const high = value + two * quarter;
  const takesTies = significand % two === zero;
  const length = value.toString().length;
  for (let digits = 1; ; ++digits) {
    const unit = ten ** BigInt(length - digits);
    const kept = value / unit;
    const twiceTheRest = two * (value % unit);
    const goesUp = twiceTheRest > unit || (twiceTheRest === unit && kept % two === one);
    const rounded = (goesUp ? kept + one : kept) * unit;
    if (takesTies ? low <= rounded && rounded <= high : low < rounded && rounded < high) {
      return [exactText(value, scale), decimalText(rounded, scale, Math.max(digits, 16))];
    }
  }
}

/**
 * The class, the meaning of the exponent and fraction, and the two decimals without their sign.
 * @param {Format} format
 * @param {bigint} bits
 */
function readMagnitude(format, bits) {
  const field = exponentField(format, bits);
  const fraction = fieldOf(bits, format.padding, format.fraction);
  const isTop = field === 2 ** format.exponent - 1;
  if (isTop && format.encoding === "nan-only" && fraction === bit(format.fraction) - one) {
    return ["quiet NaN", "every other bit 1", "NaN", "NaN"];
  }
  if (isTop && format.encoding === "ieee") {
    if (fraction === zero) {
      return ["infinity", "exponent all ones, fraction 0", "inf", "inf"];
    }
    return fraction >= bit(format.fraction - 1)
      ? ["quiet NaN", "exponent all ones, first fraction bit set", "NaN", "NaN"]
      : ["signalling NaN", "exponent all ones, fraction not 0 with its first bit clear", "NaN", "NaN"];
  }
  const bias = 2 ** (format.exponent - 1) - 1;
  if (field === 0) {
    const meaning = `exponent field 0: no leading 1, and the scale 2^${1 - bias}`;
    return fraction === zero
      ? ["zero", meaning, "0", "0"]
      : ["subnormal", meaning, ...decimalsOf(fraction, 1 - bias - format.fraction, false)];
  }
  return [
    "normal",
    `exponent ${field} - ${bias} = ${field - bias}, a leading 1 before the fraction`,
    ...decimalsOf(bit(format.fraction) + fraction, field - bias - format.fraction, fraction === zero && field > 1),
  ];
}

/**
 * @param {Format} format
 * @param {bigint} bits
 * @returns {Record<string, string>} By their labels on the page. Any other stays as it is.
 */
function readingsOf(format, bits) {
  const hex = `0x${bits.toString(16).padStart(Math.ceil(format.width / 4), "0")}`;
  if (format.exponent === 0) {
    return { bits: hex, value: String(format.encoding === "signed" ? BigInt.asIntN(format.width, bits) : bits) };
  }
  const isNegative = bits >= bit(format.width - 1);
  const [kind, meaning, exact, shortest] = readMagnitude(format, bits);
  const sign = isNegative && exact !== "NaN" ? "-" : "";
  return {
    bits: hex,
    meaning: `sign ${isNegative ? "-" : "+"}, ${meaning}`,
    class: kind,
    value: sign + exact,
    shortest: sign + shortest,
  };
}

class Flipper {
  /** @param {HTMLElement} element */
  constructor(element) {
    const { encoding, width, exponent, fraction, padding } = element.dataset;
    this.element = element;
    this.format = {
      encoding: encoding || "",
      width: Number(width),
      exponent: Number(exponent),
      fraction: Number(fraction),
      padding: Number(padding),
    };
    this.buttons = Array.from(element.querySelectorAll("button"));
    this.original = BigInt(`0b${this.buttons.map((button) => button.textContent).join("")}`);
    this.bits = this.original;
    this.listen(this.buttons.filter((button) => !button.matches(".fixed")));
    this.addTools();
  }

  /**
   * Tab stops at one bit only, and the arrow keys move among them.
   * @param {HTMLButtonElement[]} buttons
   */
  listen(buttons) {
    buttons.forEach((button, index) => {
      button.disabled = false;
      button.tabIndex = index === 0 ? 0 : -1;
      button.addEventListener("click", () => this.flip(Number(button.dataset.position)));
      button.addEventListener("focus", () => buttons.forEach((other) => (other.tabIndex = other === button ? 0 : -1)));
      button.addEventListener("keydown", (event) => {
        /** @type {Record<string, number>} */
        const places = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: buttons.length - 1 };
        const next = buttons[places[event.key]];
        if (next) {
          event.preventDefault();
          next.focus();
        }
      });
    });
  }

  addTools() {
    const reset = document.createElement("button");
    reset.textContent = "Reset";
    reset.addEventListener("click", () => this.show(this.original));
    const tools = document.createElement("div");
    tools.className = "tools";
    tools.append(reset, "Click a bit to flip it, or use the arrow keys and the space bar. Only this box changes.");
    this.element.prepend(tools);
  }

  /** @param {number} position */
  flip(position) {
    let bits = this.bits ^ bit(position);
    if (this.element.querySelector(".leading")) {
      const leading = bit(this.format.fraction);
      bits = exponentField(this.format, bits) === 0 ? bits & ~leading : bits | leading;
    }
    this.show(bits);
  }

  /** @param {bigint} bits */
  show(bits) {
    this.bits = bits;
    for (const button of this.buttons) {
      const position = Number(button.dataset.position);
      const digit = fieldOf(bits, position, 1);
      button.textContent = String(digit);
      button.setAttribute("aria-pressed", String(digit === one));
      button.classList.toggle("flipped", digit !== fieldOf(this.original, position, 1));
    }
    const readings = readingsOf(this.format, bits);
    for (const place of this.element.querySelectorAll("dd")) {
      place.textContent = readings[place.dataset.reading || ""] || place.textContent;
    }
  }
}

document.querySelectorAll(".flipper").forEach((element) => new Flipper(/** @type {HTMLElement} */ (element)));

// This tells tsc that the names above are not shared with page.js.
export {};
