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

/** For a part of the Insitu application that is not here. */
export function leftOut(feature: string, line?: number): ProjectError {
  return new ProjectError(`this needs a part of Insitu that Outrigger leaves out: ${feature}`, line);
}
