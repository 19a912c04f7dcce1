// Rewrites a drawing for viewers outside a browser, which read SVG 1.1 and have no style sheet.

const XML = "http://www.w3.org/XML/1998/namespace";

/** The middle of a line of text lies about this share of its size above the baseline. */
const MIDDLE = 0.35;

const plain = (value: string): string => value;
const withoutUnits = (value: string): string => value.replaceAll("px", "");

/** The browser may give a colour in any space. A canvas says what that is in sRGB. */
function colourConverter(): (value: string) => string {
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true })!;
  const known = new Map([["none", "none"]]);
  return (value) => {
    if (!known.has(value)) {
      canvas.clearRect(0, 0, 1, 1);
      canvas.fillStyle = value;
      canvas.fillRect(0, 0, 1, 1);
      const pixel = [...canvas.getImageData(0, 0, 1, 1).data];
      const hex = pixel.slice(0, 3).map((part) => part.toString(16).padStart(2, "0"));
      known.set(value, pixel[3] === 0 ? "none" : `#${hex.join("")}`);
    }
    return known.get(value)!;
  };
}

/** Gives each element, as attributes, what the page's style sheet gave it. */
export function makePortable(picture: Element): void {
  const colour = colourConverter();
  const paints = Object.entries({
    fill: colour,
    stroke: colour,
    "stroke-width": withoutUnits,
    "stroke-dasharray": withoutUnits,
    "font-family": plain,
    "font-size": withoutUnits,
    "font-style": plain,
    "font-weight": plain,
    "text-anchor": plain,
  });
  const writes: [Element, Record<string, string>][] = [];

  function read(element: Element, inherited: Record<string, string>): void {
    const style = getComputedStyle(element);
    const all = paints.map(([name, spell]) => [name, spell(style.getPropertyValue(name))] as const);
    const own = Object.fromEntries(all.filter(([name, value]) => value !== inherited[name]));
    if (element.matches("text") && style.dominantBaseline === "central") {
      own.y = String(Number(element.getAttribute("y")) + MIDDLE * parseFloat(style.fontSize));
    }
    writes.push([element, own]);
    for (const child of element.children) read(child, Object.fromEntries(all));
  }

  // Writing only after all is read spares the browser a new layout for each element.
  read(picture, {});
  for (const [element, attributes] of writes) {
    for (const name of element.getAttributeNames()) {
      if (name === "class" || name.startsWith("data-")) element.removeAttribute(name);
    }
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    // Browsers do not let a text inherit this.
    if (element.matches("text")) element.setAttributeNS(XML, "xml:space", "preserve");
  }
}
