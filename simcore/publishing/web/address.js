// The view, after the # in the address, with the names that the dashboard's links use.

const FLAGS = { true: true, 1: true, yes: true, on: true, false: false, 0: false, no: false, off: false };

// `allowed` lists the values of each setting that this file holds.
export default function (allowed) {
  function read() {
    const values = {};
    const dropped = [];
    for (const [name, text] of new URLSearchParams(location.hash.slice(1) || location.search)) {
      if (!Object.hasOwn(allowed, name)) continue; // a course site may add its own
      const typed = text.trim().toLowerCase();
      const value = allowed[name].find((each) => {
        if (typeof each === "string") return each.toLowerCase() === typed;
        return each === (typeof each === "boolean" ? FLAGS[typed] : Number(typed.replace(/[, ](?=\d{3})/g, "")));
      });
      if (value === undefined) dropped.push(`${name} = ${text.slice(0, 40)}`);
      else values[name] = value;
    }
    return { values, notice: dropped.length ? `This file does not hold ${dropped.join(" or ")}, so that part of the link was dropped.` : "" };
  }

  function write(values) {
    try {
      history.replaceState(null, "", `${location.href.split("#")[0]}#${new URLSearchParams(values)}`);
    } catch {
      // A notebook's frame has no address of its own.
    }
  }

  return { read, write };
}
