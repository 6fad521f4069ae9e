/** One expert in a grid. */
import { html, Tag } from '../shared/dsh.js'
import { say } from '../shared/language.js'
import { Avatar } from './avatar.js'
import { words } from './words.js'

const TONES = { installed: 'success', update: 'warning', broken: 'danger' }

/** @param {{card: Atelier.ExpertCard}} props */
export function Identity({ card }) {
  const { look, category, state, origin, skills_only } = card
  const team = look.team && `${look.leads ? `${say(words.lead)} · ` : ''}${say(look.team)}`
  const facts = [team || (look.nickname && say(look.nickname)), say(category)].filter(Boolean)
  return html`<div className="atelier-identity">
    <${Avatar} card=${card} size=${40} />
    <div>
      <strong className="atelier-clip">${say(look.title)}</strong>
      <small className="atelier-clip">${facts.join(' · ') || card.key}</small>
    </div>
    ${origin === 'project' && html`<${Tag}>${say(words.fromRepository)}<//>`}
    ${skills_only && state === 'available' && html`<${Tag}>${say(words.skillsOnly)}<//>`}
    ${state && state !== 'available' && html`<${Tag} tone=${TONES[state]}>${say(words[state])}<//>`}
  </div>`
}

/** @param {{cards: Atelier.ExpertCard[], onOpen: (key: string) => void}} props */
export function Grid({ cards, onOpen }) {
  return html`<div className="atelier-cards">
    ${cards.map(
      (card) => html`<button key=${card.key} type="button" onClick=${() => onOpen(card.key)}>
        <${Identity} card=${card} />
        <p>${say(card.problem ?? card.look.description)}</p>
      </button>`,
    )}
  </div>`
}
