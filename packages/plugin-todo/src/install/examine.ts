// What `doctor` says of one host.
import { existsSync } from "node:fs"
import { relative } from "node:path"
import { decodeOptions } from "#core/options"
import { realPath, samePath } from "#core/paths"
import { KILO, OPENCODE_1, type Profile } from "../profiles.ts"
import {
  findInstallation,
  type Listing,
  missingChecklist,
  overruledOptions,
  placesOf,
  projectSwitchedOffBy,
} from "./listings.ts"
import { missingDependencies, THIS_COPY } from "./package.ts"

export interface Findings {
  readonly lines: ReadonlyArray<string>
  readonly problems: ReadonlyArray<string | false | undefined>
}

const FOR_2_ALONE = ' For OpenCode 2 alone, list the plugin under "plugins".'

/** Returns undefined for Kilo where there is no sign of it, since it reads a project's opencode.json too. */
export function examineHost(
  host: Profile,
  folder: string,
  env: NodeJS.ProcessEnv,
): (Findings & { readonly isListed: boolean }) | undefined {
  const server = findInstallation(host, "server", folder, env)
  const terminal = findInstallation(host, "terminal", folder, env)
  const isKilos = ({ source }: Listing): boolean => /kilo/i.test(relative(folder, source))
  if (host === KILO && !existsSync(placesOf(host, folder, env).global) && !server.listings.some(isKilos))
    return undefined
  const unreadable = [...server.files, ...terminal.files].map(
    ({ path, fault }) => fault && `${path} cannot be read: ${fault}`,
  )
  const { listings, used } = server
  if (listings.length === 0) {
    const read = `Read: ${server.files.map(({ path }) => path).join(", ") || "nothing"}`
    const ignored = ignoredProject(host, folder, env)
    return { isListed: !!ignored, lines: [`${host.name}: not listed`, read], problems: [...unreadable, ignored] }
  }

  const checklist = terminal.used
  const { options, problems } = decodeOptions(used?.options)
  const noChecklist = host.terminal && options.hud && missingChecklist(server, terminal)
  const copiesDiffer =
    used?.copy && checklist?.copy && !samePath(realPath(used.copy.folder), realPath(checklist.copy.folder))
  return {
    isListed: true,
    lines: [
      host.name,
      ...listings.map((listing) => `${listing === used ? "In use" : "Not in use"}: ${describe(listing)}`),
      ...(checklist ? [`Checklist: ${describe(checklist)}`] : []),
      ...(used ? [`Options: ${JSON.stringify(options)}`] : []),
    ],
    problems: [
      ...unreadable,
      ...listings.map(missingCopy),
      used?.copy && missingDependencies(used.copy),
      used?.copy &&
        used.copy.version !== THIS_COPY.version &&
        `${used.source} lists version ${used.copy.version}, and this command is ${THIS_COPY.version}. Upgrade the older one, since they share the database.`,
      overruledOptions(server),
      ...problems.map((problem) => `${used?.source}: ${problem}`),
      !options.enabled && `${used?.source} sets "enabled" to false, which turns the plugin off.`,
      noChecklist && `On ${host.name}: ${noChecklist}${host === OPENCODE_1 ? FOR_2_ALONE : ""}`,
      copiesDiffer && `${checklist.source} lists another copy than ${used.source}. List the same one in both.`,
    ],
  }
}

/** The hosts say nothing of a folder, a tarball or a repository that they could not load. */
function missingCopy({ source, spec, folder, origin, copy }: Listing): string | undefined {
  if (copy) return undefined
  if (folder)
    return `${source} lists ${folder}, which is no folder with the plugin in it. A tarball is listed as file:PATH.`
  return origin && !existsSync(origin) ? `${source} lists ${spec}, which does not exist.` : undefined
}

function ignoredProject(host: Profile, folder: string, env: NodeJS.ProcessEnv): string | undefined {
  const variable = projectSwitchedOffBy(host, env)
  const listing = variable && findInstallation(host, "server", folder, { ...env, [variable]: "0" }).used
  return listing && `${variable} is set, so ${host.name} does not read ${listing.source}, and does not load the plugin.`
}

function describe({ source, spec, folder, copy }: Listing): string {
  const listed = `${source} lists ${spec}`
  if (!copy) return `${listed} (${folder ? "missing" : "not installed yet"})`
  return `${listed} (${copy.version}${copy.folder === spec ? "" : `, in ${copy.folder}`})`
}
