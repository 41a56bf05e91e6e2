// A refusal stands beside its control, which may be at the window's edge. streamlit.css fades each new one in.

addEventListener("animationstart", ({ animationName, target }) => {
  if (animationName === "nl-refusal") target.scrollIntoView({ block: "nearest" });
});
