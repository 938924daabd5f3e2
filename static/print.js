const button = document.getElementById("print");
button?.addEventListener("click", () => print());
// Not sooner, or pictures would be missing from the paper.
addEventListener("load", () => button?.removeAttribute("disabled"));
