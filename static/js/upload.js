// Send files as soon as they are chosen, and a folder with each file's path.

const MAX_FILES = 1000; // DATA_UPLOAD_MAX_NUMBER_FILES
const MAX_BYTES = 2 ** 30; // The web server's limit.

const form = document.getElementById("upload");
const note = document.getElementById("upload-note");

function tell(message, isError) {
  note.textContent = message;
  note.classList.toggle("error", isError);
  note.hidden = false;
}

document.getElementById("choose-folder").addEventListener("click", () => form.folder.click());

form.addEventListener("change", ({ target }) => {
  const files = [...target.files];
  const other = target === form.folder ? form.files : form.folder;
  other.value = "";
  if (files.length > MAX_FILES || files.reduce((sum, file) => sum + file.size, 0) > MAX_BYTES) {
    target.value = "";
    tell("The page takes up to 1,000 files and 1 GB at once. Zip them first, or use “handful import”.", true);
  } else if (files.length) {
    form.paths.value = files.map((file) => file.webkitRelativePath).join("\n");
    tell("Uploading…", false);
    form.requestSubmit();
  }
});

addEventListener("pageshow", () => {
  note.hidden = true;
});
