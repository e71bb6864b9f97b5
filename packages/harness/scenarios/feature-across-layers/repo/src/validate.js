export class ValidationError extends Error {}

export function validate(input) {
  for (const field of ["bike", "problem"]) {
    if (typeof input[field] !== "string" || !input[field].trim()) throw new ValidationError(`${field} is required`)
  }
  return { bike: input.bike.trim(), problem: input.problem.trim() }
}
