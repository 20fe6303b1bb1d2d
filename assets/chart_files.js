// Saves a picture as SVG or PNG, under its title and above its note. It is all done in the browser.

const SVG = "http://www.w3.org/2000/svg";
const MARGIN = 24;
const PIXELS_PER_UNIT = 2.5;

function made(tag, attributes, ...children) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function wrapped(words, font, width) {
  const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font });
  const lines = [];
  // Control characters would make the file invalid XML.
  for (const word of words.split(/[\s\p{Cc}]+/u).filter(Boolean)) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && ruler.measureText(longer).width <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

function sheet({ layers, width, height, ink, paper, family, title, note }) {
  const parts = [];
  let y = MARGIN;
  const write = (words, size, weight) => {
    for (const line of wrapped(words, `${weight} ${size}px ${family}`, width)) {
      parts.push(made("text", { x: MARGIN, y: y + size, fill: ink, "font-size": size, "font-weight": weight }, line));
      y += 1.4 * size;
    }
  };
  write(title, 17, 700);
  parts.push(made("g", { transform: `translate(${MARGIN} ${y + 8})` }, ...layers));
  y += height + 16;
  write(note, 12, 400);
  const size = { width: Math.ceil(width + 2 * MARGIN), height: Math.ceil(y + MARGIN / 2) };
  const whole = { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": family };
  return made("svg", whole, made("rect", { ...size, fill: paper }), ...parts);
}

async function dataUrl(blob) {
  const reader = new FileReader();
  await new Promise((done) => Object.assign(reader, { onload: done }).readAsDataURL(blob));
  return reader.result;
}

// An image cannot use the page's fonts, so it is given copies.
async function fontFaces(family) {
  const rules = [...document.styleSheets].flatMap((styles) => [...styles.cssRules]);
  const own = rules.filter((rule) => rule instanceof CSSFontFaceRule && family.includes(rule.style.getPropertyValue("font-family").replaceAll('"', "")));
  const copies = own.map(async (rule) => {
    const [, path] = rule.cssText.match(/url\("?([^")]+)/);
    const file = await fetch(new URL(path, rule.parentStyleSheet.href ?? location));
    return rule.cssText.replace(path, await dataUrl(await file.blob()));
  });
  return (await Promise.all(copies)).join("");
}

const svgFile = (svg) => new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });

async function pngFile(svg, family) {
  svg.prepend(made("style", {}, await fontFaces(family)));
  const image = Object.assign(new Image(), { src: await dataUrl(svgFile(svg)) });
  await image.decode();
  const [width, height] = [image.width, image.height].map((length) => Math.round(length * PIXELS_PER_UNIT));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return new Promise((done) => canvas.toBlob(done));
}

// `picture` has SVG elements to lay over one another, their size, colours and font, and the server's `downloads.picture`.
export async function save(picture, format) {
  const svg = sheet(picture);
  const href = URL.createObjectURL(format === "svg" ? svgFile(svg) : await pngFile(svg, picture.family));
  Object.assign(document.createElement("a"), { href, download: picture.names[format] }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
