// Runs a scenario's checks, and reports each to the parent process as it goes.
const [file = "", repository = ""] = process.argv.slice(2)
const checks: Record<string, (repository: string) => unknown> = (await import(file)).default
const report = (verdicts: Record<string, boolean>): Promise<unknown> =>
  new Promise((sent) => process.send?.(verdicts, sent))

await report(Object.fromEntries(Object.keys(checks).map((name) => [name, false])))
for (const [name, check] of Object.entries(checks)) {
  const passed = await Promise.try(check, repository).then(
    (verdict) => verdict !== false,
    () => false,
  )
  await report({ [name]: passed })
}
process.exit(0)

export {}
