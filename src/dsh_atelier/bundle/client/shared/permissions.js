/** DSH's permission mode, as far as our chips speak of it. */

/** @param {Page.SessionProps} props */
export const useFullAccess = ({ sessionId, useSessions }) =>
  useSessions(
    ({ byId }) => byId[sessionId]?.projectionValues?.permissions?.currentValue === 'danger-full-access',
  )
