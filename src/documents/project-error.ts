/** Something wrong in the project, or in what an extension asked of it. It becomes a diagnostic, or the answer. */
export class ProjectError extends Error {
  constructor(
    message: string,
    /** Where in the document at hand, if that is known. */
    readonly line?: number,
  ) {
    super(message);
  }
}
