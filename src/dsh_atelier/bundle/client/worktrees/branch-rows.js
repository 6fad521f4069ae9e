/** The rows of the branch menu. */
import { BranchIcon, CopyIcon, GlobeIcon } from '../shared/dsh.js'
import { say } from '../shared/language.js'
import { words } from './words.js'

/**
 * A null request changes nothing.
 * @typedef {(request: Partial<Atelier.WorktreeRequest> | null, stayOpen?: boolean) => void} Choose
 * @typedef {import('../shared/picker.js').Row} Row
 * @typedef {object} Menu
 * @property {Atelier.WorktreeState} state
 * @property {Atelier.Branches | undefined} branches
 * @property {boolean | undefined} dirty
 * @property {string} query
 * @property {Choose} choose
 */

/** @param {string} ref */
export const shortName = (ref) => ref.replace(/^refs\/(heads|remotes)\//, '')

/**
 * @param {Menu} menu
 * @returns {Row[]}
 */
export function branchRows(menu) {
  const { state, branches, query, choose } = menu
  const chosen = state.request?.ref && !state.request.new_branch && shortName(state.request.ref)
  /**
   * @param {string[]} names
   * @param {string} prefix
   * @param {Page.Icon} icon
   */
  const rowsOf = (names, prefix, icon) =>
    matching(names, query).map((label) => ({
      key: prefix + label,
      label,
      icon,
      checked: label === chosen,
      pick: () => choose({ ref: prefix + label }),
    }))
  const others = branches?.local.filter((name) => name !== state.current) ?? []
  const rows = [
    ...group(words.localState, localState(menu)),
    ...group(words.localBranches, rowsOf(others, 'refs/heads/', BranchIcon)),
    ...group(words.remoteBranches, rowsOf(branches?.remote ?? [], 'refs/remotes/', GlobeIcon)),
  ]
  return rows.length || !branches ? rows : [{ key: 'none', label: say(words.noMatch) }]
}

/**
 * @param {Menu} menu
 * @returns {Row[]}
 */
function localState({ state: { current, request, mode }, dirty, query, choose }) {
  if (!current || matching([current], query).length === 0) return []
  const carry = Boolean(request?.carry)
  const here = {
    key: 'current',
    label: current,
    icon: BranchIcon,
    detail: dirty === undefined ? undefined : say(dirty ? words.dirty : words.clean),
    checked: !request?.ref && !request?.new_branch,
    pick: () => choose(mode === 'local' ? null : { carry }),
  }
  const carrying = {
    key: 'carry',
    label: say(words.carry),
    icon: CopyIcon,
    checked: carry,
    pick: () => choose({ new_branch: request?.new_branch, carry: !carry }, true),
  }
  return (dirty || carry) && !query ? [here, carrying] : [here]
}

/**
 * Names that hold every word of the query, a name that is the query first.
 * @param {string[]} names
 * @param {string} query
 */
function matching(names, query) {
  if (!query) return names
  const terms = query.toLowerCase().split(/\s+/)
  return names
    .filter((name) => terms.every((term) => name.toLowerCase().includes(term)))
    .sort((one, other) => Number(other === query) - Number(one === query))
}

/**
 * @param {Atelier.Text} heading
 * @param {Row[]} rows
 * @returns {Row[]}
 */
const group = (heading, rows) => (rows.length ? [{ key: heading.en, label: say(heading) }, ...rows] : [])
