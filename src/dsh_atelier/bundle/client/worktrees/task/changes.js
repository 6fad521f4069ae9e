/** What would land, and what would not. */
import { button } from '../../shared/controls.js'
import { html } from '../../shared/dsh.js'
import { formatAge } from '../../shared/format.js'
import { say } from '../../shared/language.js'
import { NamedList } from './act.js'
import { FileList } from './files.js'
import { words } from './words.js'

/** @param {Atelier.Text} text */
export const empty = (text) => html`<p className="atelier-empty" role="status">${say(text)}</p>`

/** @param {import('./actions.js').Props} props */
export function Changes({ space, task: { counts, dropped }, review, acting, locked }) {
  const quiet = /** @type {const} */ ({ variant: 'ghost', disabled: locked })
  const unlisted = counts.left_out - review.left_out.length
  return html`<section className="atelier-task-form">
    ${
      counts.left_out > 0 &&
      html`<div>
        <p className="atelier-caption atelier-warning">${say(words.leftOut)}</p>
        <ul className="atelier-left-out">
          ${review.left_out.map(
            ({ path, why, can_include, can_ignore }) => html`<li key=${path} aria-label=${path}>
              <span><code>${path}</code><small>${say(why)}</small></span>
              ${can_ignore && button(words.ignore, () => acting.run('ignore', { path }), quiet)}
              ${can_include && button(words.include, () => acting.run('include', { path }), quiet)}
            </li>`,
          )}
          ${unlisted > 0 && html`<li><small>${say(words.more(unlisted))}</small></li>`}
        </ul>
      </div>`
    }
    ${
      counts.files
        ? html`<${FileList} space=${space} count=${counts.files} first=${review.files} route="worktrees/files" body=${{ version: review.version }} />`
        : empty(words.noChanges)
    }
    <${NamedList} heading=${words.droppedSinceApply} names=${dropped} count=${counts.dropped} />
    <${NamedList} heading=${words.ignored} names=${review.ignored} count=${counts.ignored} />
  </section>`
}

/** @param {{commits: Atelier.Commit[], count: number}} props */
export const Commits = ({ commits, count }) => html`<section>
  ${!commits.length && empty(words.noCommits)}
  <ul className="atelier-rows">
    ${commits.map(
      ({ id, subject, at, inherited }) => html`<li key=${id} className="atelier-row">
        <code>${id.slice(0, 8)}</code>
        <span className="atelier-clip" title=${subject}>${subject}</span>
        ${inherited && html`<small>${say(words.inherited)}</small>`}
        <time dateTime=${at}>${formatAge(at)}</time>
      </li>`,
    )}
  </ul>
  ${count > commits.length && empty(words.more(count - commits.length))}
</section>`
