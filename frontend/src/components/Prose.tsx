/** Inquest's own wording, in which backticks mark a name or a command. */
export const Prose = ({ text }: { text: string }) =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
