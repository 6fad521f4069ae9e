/** Changed files, each of which opens to its diff. */
import { problemLine, TextInput } from '../../shared/controls.js'
import { ChevronIcon, ClosedIcon, html, React } from '../../shared/dsh.js'
import { say } from '../../shared/language.js'
import { Pager } from '../../shared/pages.js'
import { useSteadyQuery } from '../../shared/query.js'
import { words } from './words.js'

const FEW = 12

/**
 * @param {object} props
 * @param {string} props.space
 * @param {number} props.count
 * @param {'worktrees/files' | 'worktrees/checkpoint'} props.route It gives a page of the list that `body` names.
 * @param {object} props.body
 * @param {Atelier.Change[]} [props.first] The first page, where that is known already.
 */
export function FileList({ space, count, route, body, first }) {
  const [filter, setFilter] = React.useState('')
  const [wanted, setPage] = React.useState(0)
  const search = count > FEW ? filter : ''
  const known = first && !search && (!wanted || first.length === count)
  const { data, failure } = useSteadyQuery(route, known ? null : { space, ...body, search, page: wanted })
  const { files, pages } = (!known && data) || {
    files: first,
    pages: first ? Math.ceil(count / first.length) : 0,
  }
  /** @param {string} text */
  function onFilter(text) {
    setFilter(text)
    setPage(0)
  }
  return html`<div>
    ${count > FEW && html`<${TextInput} label=${words.filterFiles} value=${filter} onChange=${onFilter} maxLength="1000" />`}
    ${problemLine(failure?.text) ?? (!files && html`<p className="atelier-caption">${say(words.loading)}</p>`)}
    <ul className="atelier-rows">${files?.map((file) => html`<${File} key=${file.path} space=${space} file=${file} />`)}</ul>
    <${Pager} page=${Math.min(wanted, pages - 1)} count=${pages} onPage=${setPage} />
  </div>`
}

/** @param {{summary: React.ReactNode, children: React.ReactNode}} props */
export function Expandable({ summary, children }) {
  const [open, setOpen] = React.useState(false)
  return html`<li>
    <button type="button" className="atelier-row" aria-expanded=${open} onClick=${() => setOpen(!open)}>
      <${open ? ChevronIcon : ClosedIcon} size=${12} />${summary}
    </button>
    ${open && children}
  </li>`
}

/** @param {{space: string, file: Atelier.Change}} props */
function File({ space, file }) {
  const name = file.renamed_from ? `${file.renamed_from} → ${file.path}` : file.path
  const summary = html`<${React.Fragment}>
    <code data-status=${file.status}>${file.status}</code>
    <span className="atelier-clip atelier-path" title=${name}><bdi>${name}</bdi></span>
    ${file.inherited && html`<small>${say(words.inherited)}</small>`}
    ${file.uncommitted && html`<small>${say(words.uncommitted)}</small>`}
    ${Boolean(file.added) && html`<ins>+${file.added}</ins>`} ${Boolean(file.removed) && html`<del>−${file.removed}</del>`}
  <//>`
  return html`<${Expandable} summary=${summary}><${Diff} space=${space} file=${file} /><//>`
}

/** @param {{space: string, file: Atelier.Change}} props */
function Diff({ space, file: { before, after, mode } }) {
  const { data, failure } = useSteadyQuery('worktrees/file-diff', { space, before, after })
  if (failure) return problemLine(failure.text)
  const notes = [mode && words.mode(mode), data ? data.note : words.loading]
  return html`<div className="atelier-diff">
    ${data?.lines.map(
      ([old, now, text], place) => html`<div key=${place} data-kind=${text[0]}>
        <span>${old}</span><span>${now}</span><span>${text}</span>
      </div>`,
    )}
    ${notes.map((note) => note && html`<p key=${note.en} className="atelier-caption">${say(note)}</p>`)}
  </div>`
}
