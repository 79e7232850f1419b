// What goes in and out of the Models page as a file.

// The buttons at the top of the page. `models` is the answer of /api/assays/NAME/models.
export const assayFileActions = (models) => [];

// The buttons on the card of one of its `methods`.
export const methodFileActions = (models, method) => [];
