"""The page that one would write without Splitwood: pandas, scikit-learn and `st.graphviz_chart`."""

import pandas as pd
import streamlit as st
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier, export_graphviz

file = st.file_uploader("A CSV file, with the outcome last")
if file:
    frame = pd.read_csv(file)
    X, y = pd.get_dummies(frame.iloc[:, :-1]), frame.iloc[:, -1]
    search = GridSearchCV(DecisionTreeClassifier(random_state=0), {"max_depth": [2, 4, 6]}, cv=5, n_jobs=-1)
    tree = search.fit(X, y).best_estimator_
    st.graphviz_chart(export_graphviz(tree, feature_names=X.columns, filled=True))
