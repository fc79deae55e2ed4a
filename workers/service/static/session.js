// Who is reading, and the settings of the project. The frame keeps both current.

export const session = { caller: null, standing: null };

export const mayChange = () => Boolean(session.caller?.scopes.includes("admin"));
