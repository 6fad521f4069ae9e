/** The states that the files went through, each with its diff and a way back to it. */
import { button } from '../../shared/controls.js'
import { html, React } from '../../shared/dsh.js'
import { formatAge } from '../../shared/format.js'
import { say } from '../../shared/language.js'
import { usePages } from '../../shared/pages.js'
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
        return html`<${Expandable} key=${number} summary=${summary}><${Checkpoint} ...${props} number=${number} count=${files} /><//>`
      })}
    </ul>
    ${pager}
  </section>`
}

/** @param {Props & {number: number, count: number}} props */
const Checkpoint = ({ space, number, count, acting, locked }) => html`<div className="atelier-checkpoint">
  <${FileList} space=${space} count=${count} route="worktrees/checkpoint" body=${{ number }} />
  ${button(words.rewind, () => acting.run('rewind', { number }), { disabled: locked })}
</div>`
