// For a page that waits on a worker, and holds nothing that a person is typing into.
const reloading = setTimeout(() => location.reload(), 1500);
// Or the reload would cancel a link that has just been followed.
addEventListener("beforeunload", () => clearTimeout(reloading));
