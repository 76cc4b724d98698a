// For a page that waits on a worker, and holds nothing that a person is typing into.
setTimeout(() => location.reload(), 1500);
