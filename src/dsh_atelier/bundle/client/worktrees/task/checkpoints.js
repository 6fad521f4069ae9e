/** The states that the files went through, each with its diff and a way back to it. */
import { button, problemLine } from '../../shared/controls.js'
import { html, React } from '../../shared/dsh.js'
import { formatAge } from '../../shared/format.js'
import { say } from '../../shared/language.js'
import { usePages } from '../../shared/pages.js'
import { useQuery } from '../../shared/query.js'
import { Expandable, FileList } from './files.js'
import { words } from './words.js'

/** @typedef {{space: string, acting: import('./act.js').Acting, locked: boolean}} Props */

/** @param {Props & {checkpoints: Atelier.Checkpoint[]}} props */
export function Checkpoints({ checkpoints, ...props }) {
  const { shown, pager } = usePages(checkpoints.toReversed(), 30)
  if (!checkpoints.length) return html`<p className="atelier-empty">${say(words.noCheckpoints)}</p>`
  return html`<section>
    <ul className="atelier-rows">
      ${shown.map(({ number, cause, prompt, at, files }) => {
        const summary = html`<${React.Fragment}>
          <code>${number}</code>
          <span className="atelier-clip" title=${prompt}>${prompt || say(words.cause[cause])}</span>
          ${files > 0 && html`<small>${say(words.files(files))}</small>`}
          <time dateTime=${at}>${formatAge(at)}</time>
        <//>`
        return html`<${Expandable} key=${number} summary=${summary}><${Checkpoint} ...${props} number=${number} /><//>`
      })}
    </ul>
    ${pager}
  </section>`
}

/** @param {Props & {number: number}} props */
function Checkpoint({ space, number, acting, locked }) {
  const { data: files, failure } = useQuery('worktrees/checkpoint', { space, number })
  return html`<div className="atelier-checkpoint">
    ${files ? html`<${FileList} space=${space} files=${files} />` : (problemLine(failure?.text) ?? say(words.loading))}
    ${button(words.rewind, () => acting.run('rewind', { number }), { disabled: locked })}
  </div>`
}
